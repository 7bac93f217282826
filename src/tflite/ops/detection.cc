// Suppression of boxes. Each operator has a step that leads up to it, and one that makes the results from its picks.
// Those have fixed sizes, with zeros after the count.
#include <algorithm>
#include <cmath>

#include "model/suppression.h"
#include "tflite/arguments.h"

namespace gltensor::tflite {
namespace {

/// The first step gives what `suppress` takes, and the second gets that and the picks.
enum Suppressed { kBoxes, kScores, kOverlap, kMost, kPicks };

Results import_suppression(Arguments& node) {
  std::vector<Tensor> parts = node.run_step(0);
  parts.push_back(
      suppress(node.scope(), parts[kBoxes], parts[kScores], parts[kOverlap], model::known_integer(parts[kMost])));
  return node.run_step(1, std::move(parts));
}

/// A list that is cut to a length, or filled up to it.
Tensor with_length(const Tensor& list, std::int64_t length, const Operand& fill) {
  return list.shape()[0] == 0 ? full({length}, fill, list.type())
                              : pad(list, 0, length - list.shape()[0], {.value = fill});
}

Results plain_candidates(Arguments& node) {
  if (node.has("sigma") && node.number("sigma") != 0) fail(ErrorCode::unsupported, "soft suppression is not supported");
  const Tensor scores = reshape(node.tensor("scores"), {1, 1, node.raw("scores").shape().elements()});
  return std::vector{unsqueeze(node.tensor("boxes"), 0),
                     where(scores > reshape(node.tensor("score_threshold"), {}), scores, -HUGE_VAL),
                     reshape(node.tensor("iou_threshold"), {}), list_of({node.integer("most")})};
}

Results plain_results(Arguments& node) {
  const Tensor picks = with_length(squeeze(node.earlier()[kPicks], {0, 1}), node.integer("most"), -1);
  const Tensor indices = maximum(picks, 0);
  const Tensor count = sum(as_int(picks >= 0));
  if (!node.has("sigma")) return std::vector{indices, count};
  return std::vector{indices, where(picks >= 0, gather(pad(node.tensor("scores"), 0, 1), indices), 0), count};
}

/// [anchors, classes], without the background's.
Tensor class_scores(const Arguments& node) {
  const Tensor all = node.tensor("scores");
  const std::int64_t classes = node.integer("num_classes");
  if (all.shape().rank() != 3 || all.shape()[0] != 1 || all.shape()[1] == 0 || classes < 1 || classes > all.shape()[2])
    fail(ErrorCode::shape_mismatch, "its scores are {}, for one picture and {} classes", all.shape(), classes);
  return slice(squeeze(all, 0), {1, all.shape()[2] - classes});
}

Results decoded_candidates(Arguments& node) {
  const auto halves = [](const Tensor& boxes) { return std::pair(slice(boxes, {-1, 0, 2}), slice(boxes, {-1, 2, 4})); };
  const auto scale = [&](const char* down, const char* across) {
    return Tensor::constant({2}, {node.number(down), node.number(across)});
  };
  const auto [shift, growth] = halves(keep_fp32(node.tensor("boxes")));
  const auto [anchor, extent] = halves(node.tensor("anchors"));
  const Tensor centre = shift / scale("y_scale", "x_scale") * extent + anchor;
  const Tensor reach = exp(growth / scale("h_scale", "w_scale")) * extent / 2;
  const bool is_by_class = node.flag("use_regular_nms");
  const Tensor scores = transpose(is_by_class ? class_scores(node) : max(class_scores(node), 1, {.keep_dims = true}));
  const std::int64_t each = is_by_class ? node.integer("detections_per_class") : INT64_MAX;
  return std::vector{concat({centre - reach, centre + reach}, -1),
                     unsqueeze(where(scores >= node.number("nms_score_threshold"), scores, -HUGE_VAL), 0),
                     full({}, node.number("nms_iou_threshold")),
                     list_of({std::min(each, node.integer("max_detections"))})};
}

Results detections(Arguments& node) {
  const std::int64_t most = Shape{node.integer("max_detections")}[0];
  const std::int64_t columns = Shape{node.integer("max_classes_per_detection")}[0];
  const Tensor picks = squeeze(node.earlier()[kPicks], 0);
  if (picks.shape().elements() == 0 || columns == 0) fail(ErrorCode::bad_file, "it allows no detections");
  Tensor anchors = with_length(reshape(picks, -1), most, -1);
  TopK best;
  if (node.flag("use_regular_nms")) {
    const Tensor scores =
        where(picks >= 0, gather_elements(squeeze(node.earlier()[kScores], 0), maximum(picks, 0), 1), -HUGE_VAL);
    const std::int64_t length = std::max(most, picks.shape().elements());
    best = top_k(with_length(reshape(scores, -1), length, -HUGE_VAL), most);
    anchors = gather(with_length(reshape(picks, -1), length, -1), best.indices);
    best = {unsqueeze(best.values, 1), unsqueeze(best.indices / picks.shape()[1], 1)};
  } else {
    best = top_k(gather(class_scores(node), maximum(anchors, 0)), std::min(columns, node.integer("num_classes")));
  }
  // Each takes [most, some columns, ...].
  const auto listed = [&](const Tensor& x) {
    const int rank = x.shape().rank();
    const Tensor found = where(aligned(anchors >= 0, 0, rank), as_real(x), 0);
    Sizes after(rank);
    after[node.flag("use_regular_nms") ? 0 : 1] =
        node.flag("use_regular_nms") ? most * (columns - 1) : columns - x.shape()[1];
    return reshape(pad(found, Sizes(rank), after), rank == 2 ? Sizes{1, -1} : Sizes{1, -1, 4});
  };
  const Tensor boxes = gather(squeeze(node.earlier()[kBoxes], 0), maximum(anchors, 0));
  return std::vector{listed(broadcast_to(unsqueeze(boxes, 1), {most, best.values.shape()[1], 4})), listed(best.indices),
                     listed(best.values), sum(as_real(anchors >= 0), 0, {.keep_dims = true})};
}

}  // namespace

Operators detection_operators() {
  return {
      Operator("NON_MAX_SUPPRESSION_V4", "boxes scores #most iou_threshold score_threshold", "", import_suppression)
          .controlling({plain_candidates, plain_results}),
      Operator("NON_MAX_SUPPRESSION_V5", "boxes scores #most iou_threshold score_threshold #sigma", "",
               import_suppression)
          .controlling({plain_candidates, plain_results}),
      Operator("TFLite_Detection_PostProcess", "boxes scores anchors",
               "max_detections max_classes_per_detection=1 detections_per_class=100 use_regular_nms "
               "nms_score_threshold nms_iou_threshold num_classes y_scale x_scale h_scale w_scale",
               import_suppression, Encoding::flex_map)
          .controlling({decoded_candidates, detections}),
  };
}

}  // namespace gltensor::tflite
