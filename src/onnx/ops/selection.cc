// Operators whose results have as many rows as the data decides.
#include <cmath>

#include "model/selection.h"
#include "model/suppression.h"
#include "onnx/arguments.h"

namespace gltensor::onnx {
namespace {

Item as_indices(Item found) {
  found.tensor = cast(found.tensor, DataType::int64);
  return found;
}

/// The slices of `x` along an axis at those positions.
Item slices_at(const Tensor& x, Item positions, int axis) {
  positions.tensor = gather(x, positions.tensor, axis);
  if (positions.rows) positions.rows->axis = axis;
  return positions;
}

Item import_non_zero(const Arguments& node) {
  Item found = model::coordinates_of(node.rank() == 0 ? reshape(node.x(), 1) : node.x());
  found.tensor = transpose(found.tensor);
  if (found.rows) found.rows->axis = 1;
  return found;
}

Item import_compress(const Arguments& node) {
  const int axis = node.has("axis") ? node.axis() : 0;
  const Tensor x = node.has("axis") ? node.x() : reshape(node.x(), node.shape().elements());
  return slices_at(x, model::positions_of(slice(node.tensor("condition"), {0, 0, x.shape()[axis]})), axis);
}

Results import_unique(const Arguments& node) {
  const int axis = node.has("axis") ? node.axis() : 0;
  const Tensor x = node.has("axis") ? node.x() : reshape(node.x(), node.shape().elements());
  const std::int64_t length = x.shape()[axis];
  const model::Distinct distinct =
      model::distinct_rows(reshape(moved(x, axis, 0), {length, length == 0 ? 0 : -1}), node.flag("sorted", true));
  return Items{slices_at(x, distinct.first, axis), as_indices(distinct.first), as_indices(distinct.inverse),
               as_indices(distinct.counts)};
}

/// From the boxes, the scores, their threshold and count, and whether boxes are given by their centres, to what
/// `suppress` takes.
const model::Network& candidates() {
  static const model::Network network =
      model::network_of("NonMaxSuppression", 5, 2, [](Items& in, model::Scope& /*scope*/) -> Items {
        Tensor boxes = as_real(in[0].tensor);
        Tensor scores = keep_fp32(as_real(in[1].tensor));
        if (in[2]) scores = where(scores > reshape(in[2].tensor, {}), scores, -HUGE_VAL);
        if (in[3]) scores = where(positions(scores.shape()[2]) < in[3].tensor, scores, -HUGE_VAL);
        if (model::known_integer(in[4].tensor) != 0) {
          const std::vector<Tensor> parts = split(boxes, {2, 2}, -1);
          boxes = concat({parts[0] - parts[1] / 2, parts[0] + parts[1] / 2}, -1);
        }
        return {keep_fp32(boxes), keep_fp32(scores)};
      });
  return network;
}

/// From its picks to rows of an item, a class and a box.
const model::Network& listing() {
  static const model::Network network =
      model::network_of("NonMaxSuppression", 1, 1, [](Items& in, model::Scope& /*scope*/) -> Items {
        const Shape shape = in[0].tensor.shape();
        const Tensor picks = reshape(in[0].tensor, shape.elements());
        Item found = model::positions_of(picks >= 0);
        const Tensor line = found.tensor / shape[2];
        found.tensor = stacked({line / shape[1], mod(line, shape[1]), gather(picks, found.tensor)}, 1);
        return {as_indices(found)};
      });
  return network;
}

Results import_suppression(const Arguments& node) {
  const std::span<Item> given = node.items();
  // A box past the count has no score, so the boxes may keep their padding.
  const bool are_padded = given[0].rows && given[0].rows->axis == 1 && given[1].rows && given[1].rows->axis == 2 &&
                          given[0].tensor.shape()[1] == given[1].tensor.shape()[2];
  const auto whole = [&](const Item& input) { return are_padded ? input.tensor : model::settled(input); };
  const Item count = are_padded ? given[1].rows->count : Tensor();
  model::Scope& scope = node.scope();
  const Items ready = scope.call(candidates(), {whole(given[0]), whole(given[1]), node.tensor("score_threshold"), count,
                                                list_of({node.integer("center_point_box", 0)})});
  const Tensor overlap = node.has("iou_threshold") ? node.tensor("iou_threshold") : full({}, 0);
  if (overlap.shape().elements() != 1) fail(ErrorCode::shape_mismatch, "its iou_threshold is {}", overlap.shape());
  return scope.call(listing(), {suppress(scope, ready[0].tensor, ready[1].tensor, overlap,
                                         node.integer("max_output_boxes_per_class", 0))});
}

}  // namespace

Operators selection_operators() {
  return {
      {"Compress", 9, "x condition", "axis", import_compress},
      Operator("NonMaxSuppression", 10, "boxes scores #max_output_boxes_per_class? iou_threshold? score_threshold?",
               "center_point_box", import_suppression)
          .controlling(),
      {"NonZero", 9, "x", "", import_non_zero},
      {"Unique", 11, "x", "axis sorted", import_unique},
  };
}

}  // namespace gltensor::onnx
