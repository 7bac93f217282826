// Operators that move values to or from places which data gives.
#include <algorithm>

#include "model/scatter.h"
#include "model/selection.h"
#include "tflite/arguments.h"

namespace gltensor::tflite {
namespace {

Tensor indices_of(Arguments& node) {
  const Tensor given = node.raw("indices");
  return given.type() == DataType::int16 ? as_int(given) : given;
}

Tensor import_gather(Arguments& node) {
  const Tensor x = node.tensor("x");
  const Tensor indices = indices_of(node);
  const int axis = node.axis_in(x, node.integer("axis"));
  const int batch = node.small("batch_dims") + (node.small("batch_dims") < 0 ? indices.shape().rank() : 0);
  if (batch == 0) return gather(x, indices, axis);
  const Sizes sizes = sizes_of(x);
  if (batch < 0 || batch > std::min(axis, indices.shape().rank()) ||
      !std::equal(sizes.begin(), sizes.begin() + batch, indices.shape().begin()))
    fail(ErrorCode::shape_mismatch, "{} and {} do not share {} axes", x.shape(), indices.shape(), batch);
  // The axis goes behind the batch, and the indices' own axes are one meanwhile.
  Sizes listed(sizes.begin(), sizes.begin() + batch);
  listed.insert(listed.end(), {product_of(std::span(indices.shape().begin() + batch, indices.shape().end())), 1});
  Sizes result(sizes.begin(), sizes.begin() + axis);
  result.insert(result.end(), indices.shape().begin() + batch, indices.shape().end());
  result.insert(result.end(), sizes.begin() + axis + 1, sizes.end());
  return reshape(moved(gather_nd(moved(x, axis, batch), reshape(indices, listed), batch), batch, axis), result);
}

Tensor import_one_hot(Arguments& node) {
  const Tensor indices = unsqueeze(indices_of(node), node.integer("axis"));
  const Tensor slots =
      positions(node.integer("depth"), node.axis_in(indices, node.integer("axis")), indices.shape().rank());
  return where(indices == cast(slots, indices.type()), reshape(node.tensor("on"), {}), reshape(node.tensor("off"), {}));
}

Tensor import_scatter_nd(Arguments& node) {
  const Tensor updates = node.tensor("updates");
  return scatter_nd(full(Shape(node.integers("shape")), 0, updates.type()), indices_of(node), updates,
                    updates.type() == DataType::boolean ? model::Merge::largest : model::Merge::add);
}

Tensor import_sparse_to_dense(Arguments& node) {
  const Shape shape(node.integers("shape"));
  const Tensor indices = reshape(indices_of(node), {-1, shape.rank()});
  const Tensor values = node.tensor("values");
  return scatter_nd(full(shape, node.tensor("default"), values.type()), indices,
                    broadcast_to(values, {indices.shape()[0]}), model::Merge::replace);
}

Tensor segment_sum(const Tensor& x, const Tensor& segments, std::int64_t count) {
  if (segments.shape().rank() > x.shape().rank())
    fail(ErrorCode::shape_mismatch, "segments {} do not suit {}", segments.shape(), x.shape());
  Sizes sizes{count};
  sizes.insert(sizes.end(), x.shape().begin() + segments.shape().rank(), x.shape().end());
  const Tensor is_member = reshape(as_int(segments), {1, -1, 1}) == positions(count, 0, 3);
  return reshape(sum(where(is_member, reshape(x, {1, segments.shape().elements(), -1}), 0), 1), sizes);
}

Tensor import_segment_sum(Arguments& node) {
  const Sizes segments = node.integers("segments");
  return segment_sum(node.tensor("x"), node.tensor("segments"), segments.empty() ? 0 : segments.back() + 1);
}

Tensor import_update_slice(Arguments& node) {
  Tensor x = node.tensor("x");
  Tensor update = node.tensor("update");
  const int rank = x.shape().rank();
  if (update.shape().rank() != rank)
    fail(ErrorCode::shape_mismatch, "an update of {} does not suit {}", update.shape(), x.shape());
  if (update.shape().elements() == 0) return x;
  Tensor is_inside = full({}, 1, DataType::boolean);
  for (int axis = 0; axis < rank; ++axis) {
    const std::int64_t size = update.shape()[axis];
    if (size == x.shape()[axis]) continue;
    const Tensor offset =
        positions(x.shape()[axis]) - as_int(clip(element(node.tensor("starts"), 0, axis), 0, x.shape()[axis] - size));
    update = gather(update, clip(offset, 0, size - 1), axis);
    is_inside = is_inside & aligned((offset >= 0) & (offset < size), axis, rank);
  }
  return where(is_inside, update, x);
}

Tensor import_reverse_sequence(Arguments& node) {
  const Tensor x = node.tensor("x");
  return model::reversed_within(x, node.axis_in(x, node.integer("time_axis")), node.tensor("lengths"),
                                node.axis_in(x, node.integer("batch_axis")));
}

Results import_unique(Arguments& node) {
  const Tensor x = node.tensor("x");
  model::Distinct distinct = model::distinct_rows(unsqueeze(x, 1), false);
  distinct.first.tensor = gather(x, distinct.first.tensor);
  return Items{distinct.first, distinct.inverse};
}

}  // namespace

Operators gathering_operators() {
  using Node = Arguments&;
  return {
      Operator("DYNAMIC_UPDATE_SLICE", "x update starts", "", import_update_slice).moving(),
      Operator("EMBEDDING_LOOKUP", "indices x", "",
               [](Node node) { return gather(node.tensor("x"), indices_of(node)); })
          .moving(),
      Operator("GATHER", "x indices", "axis batch_dims", import_gather).moving(),
      Operator("GATHER_ND", "x indices", "", [](Node node) { return gather_nd(node.tensor("x"), indices_of(node)); })
          .moving(),
      {"ONE_HOT", "indices #depth on off", "axis", import_one_hot},
      Operator("REVERSE_SEQUENCE", "x lengths", "time_axis batch_axis", import_reverse_sequence).moving(),
      {"SCATTER_ND", "indices updates #shape", "", import_scatter_nd},
      {"SEGMENT_SUM", "x #segments", "", import_segment_sum},
      {"SPARSE_TO_DENSE", "indices #shape values default", "", import_sparse_to_dense},
      {"UNIQUE", "x", "", import_unique},
      {"UNSORTED_SEGMENT_SUM", "x segments #count", "",
       [](Node node) { return segment_sum(node.tensor("x"), node.tensor("segments"), node.integer("count")); }},
      {"WHERE", "x", "", [](Node node) { return model::coordinates_of(node.tensor("x")); }},
  };
}

}  // namespace gltensor::tflite
