#include "model/lowering.h"

#include <algorithm>
#include <numeric>

#include "core/format.h"
#include "core/integers.h"

namespace gltensor::model {

Sizes axis_range(int first, int end) {
  Sizes axes(std::max(end - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Tensor aligned(const Tensor& values, int axis, int rank) {
  Sizes sizes = sizes_of(values);
  if (axis + count_of(sizes) > rank) {
    fail(ErrorCode::shape_mismatch, "{} does not fit from axis {} of {} axes", values.shape(), axis, rank);
  }
  sizes.resize(rank - axis, 1);
  return reshape(values, sizes);
}

Tensor in_float32(const Tensor& x, const std::function<Tensor(const Tensor&)>& function) {
  return cast(function(cast(x, DataType::float32)), x.type());
}

Tensor moved(const Tensor& x, int from, int to) {
  const int rank = x.shape().rank();
  if (std::min(from, to) < -rank || std::max(from, to) >= rank)
    fail(ErrorCode::shape_mismatch, "{} has no axis {}", x.shape(), from < -rank || from >= rank ? from : to);
  from += from < 0 ? rank : 0;
  to += to < 0 ? rank : 0;
  if (from == to) return x;
  Sizes order = axis_range(0, rank);
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return transpose(x, order);
}

Tensor positions(std::int64_t size, int axis, int rank) {
  return aligned(arange(0, static_cast<double>(size), 1, DataType::int32), axis, rank);
}

Tensor reversed_within(const Tensor& x, int axis, const Tensor& lengths, int batch_axis) {
  const int rank = x.shape().rank();
  const Tensor time = positions(x.shape()[axis], axis, rank);
  const Tensor ends = aligned(as_int(clip(lengths, 0, x.shape()[axis])), batch_axis, rank);
  return gather_elements(x, broadcast_to(where(time < ends, ends - 1 - time, time), x.shape()), axis);
}

}  // namespace gltensor::model
