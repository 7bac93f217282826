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

}  // namespace gltensor::model
