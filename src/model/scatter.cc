#include "model/scatter.h"

#include <cmath>

#include "core/integers.h"
#include "graph/fold.h"
#include "model/scope.h"
#include "runtime/access.h"

namespace gltensor::model {
namespace {

/// As int32, and from 0. It throws for one that is out of range, if it is a constant.
Tensor from_zero(const Tensor& indices, const Sizes& sizes) {
  if (indices.type() != DataType::int32 && indices.type() != DataType::int64)
    fail(ErrorCode::type_mismatch, "its indices are {}, and not int32 or int64", indices.type());
  if (is_constant(indices)) graph::check_indices(*graph::fold(runtime::Access::node(indices)), sizes);
  const Tensor given = as_int(indices);
  return where(given < 0, given + as_int(sizes.size() == 1 ? reshape(list_of(sizes), {}) : list_of(sizes)), given);
}

/// For each element of [before, size, after], the last of the indices [before, count, after] that names it, or -1.
Tensor last_naming(const Tensor& indices, std::int64_t size) {
  const std::int64_t count = indices.shape()[1];
  const std::int64_t after = indices.shape()[2];
  if (!is_constant(indices))
    return max(where(unsqueeze(indices, 1) == positions(size, 1, 4), positions(count, 2, 4), -1), 2);
  const Shape shape{indices.shape()[0], size, after};
  std::vector<std::int32_t> last(shape.elements(), -1);
  const graph::ValuesPtr given = graph::fold(runtime::Access::node(indices));
  for (std::int64_t i = 0; i < indices.shape().elements(); ++i)
    last[(i / (count * after) * size + given->get(i)) * after + i % after] =
        static_cast<std::int32_t>(i / after % count);
  return Tensor::constant(shape, last);
}

/// All have three axes, of which it is the middle one. The last of `indices` may be 1, for whole slices.
Tensor scatter(const Tensor& x, const Tensor& indices, const Tensor& updates, Merge merge) {
  if (updates.shape().elements() == 0) return x;
  const std::int64_t size = x.shape()[1];
  if (merge == Merge::replace) {
    const Tensor last = last_naming(indices, size);
    return where(last >= 0, gather_elements(updates, broadcast_to(maximum(last, 0), x.shape()), 1), x);
  }
  const Tensor names_it = unsqueeze(indices, 1) == positions(size, 1, 4);
  const Tensor each = unsqueeze(updates, 1);
  switch (merge) {
    case Merge::add: return x + sum(where(names_it, each, 0), 2);
    case Merge::multiply: return x * prod(where(names_it, each, 1), 2);
    case Merge::largest: return maximum(x, max(where(names_it, each, unsqueeze(x, 2)), 2));
    default: return minimum(x, min(where(names_it, each, unsqueeze(x, 2)), 2));
  }
}

Tensor around(const Tensor& x, int axis) {
  const auto sizes = graph::span_of(x.shape());
  return reshape(x, {product_of(sizes.first(axis)), sizes[axis], product_of(sizes.subspan(axis + 1))});
}

}  // namespace

Tensor scatter_elements(const Tensor& x, const Tensor& indices, const Tensor& updates, int axis, Merge merge) {
  const int rank = x.shape().rank();
  if (indices.shape() != updates.shape() || indices.shape().rank() != rank)
    fail(ErrorCode::shape_mismatch, "indices {} and updates {} do not suit {}", indices.shape(), updates.shape(),
         x.shape());
  for (int other = 0; other < rank; ++other) {
    const std::int64_t reach = indices.shape()[other];
    if (other == axis || reach == x.shape()[other]) continue;
    if (reach > x.shape()[other]) fail(ErrorCode::shape_mismatch, "indices {} pass {}", indices.shape(), x.shape());
    const std::vector<Tensor> parts = split(x, {reach, x.shape()[other] - reach}, other);
    return concat({scatter_elements(parts[0], indices, updates, axis, merge), parts[1]}, other);
  }
  return reshape(
      scatter(around(x, axis), around(from_zero(indices, {x.shape()[axis]}), axis), around(updates, axis), merge),
      x.shape());
}

Tensor scatter_nd(const Tensor& x, const Tensor& indices, const Tensor& updates, Merge merge) {
  const Sizes sizes = sizes_of(x);
  const std::int64_t depth = indices.shape()[-1];
  Sizes expected(indices.shape().begin(), indices.shape().end() - 1);
  const std::int64_t count = product_of(expected);
  if (depth <= std::ssize(sizes)) expected.insert(expected.end(), sizes.begin() + depth, sizes.end());
  if (depth < 1 || depth > std::ssize(sizes) || expected != sizes_of(updates))
    fail(ErrorCode::shape_mismatch, "indices {} and updates {} do not suit {}", indices.shape(), updates.shape(),
         x.shape());
  if (updates.shape().elements() == 0) return x;
  const Sizes indexed(sizes.begin(), sizes.begin() + depth);
  Sizes strides(depth, 1);
  for (std::int64_t axis = depth - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * sizes[axis];
  const Tensor rows = sum(from_zero(indices, indexed) * as_int(list_of(strides)), -1);
  const Tensor result = scatter(reshape(x, {1, product_of(indexed), -1}), reshape(rows, {1, count, 1}),
                                reshape(updates, {1, count, -1}), merge);
  return reshape(result, x.shape());
}

}  // namespace gltensor::model
