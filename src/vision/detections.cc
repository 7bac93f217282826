// Lists of detections, whichever model made them.
#include <cmath>

#include "gltensor/runtime/elementwise.h"
#include "gltensor/vision/detection.h"
#include "gltensor/vision/geometry.h"
#include "vision/checks.h"

namespace gltensor {
namespace {

constexpr std::int64_t kFirstKeypointColumn = 6;

/// Zeros where `labels` mark an empty place.
Detections cleared(Detections found) {
  const Tensor is_real = found.labels >= 0;
  const auto clear = [&](Tensor& x, const Ints& mask_shape) {
    x = keep_fp32(where(reshape(is_real, mask_shape), x, 0));
  };
  const std::int64_t count = is_real.shape()[0];
  clear(found.scores, count);
  clear(found.boxes, {count, 1});
  if (found.keypoints) clear(found.keypoints, {count, 1, 1});
  return found;
}

}  // namespace

Detections suppress(const Detections& candidates, const SuppressOptions& options) {
  constexpr int kMostPlaces = 256;
  const ops::Call op("suppress");
  const Detections all = vision::checked(op, candidates);
  if (options.count < 1 || options.count > kMostPlaces) {
    op.fail(options.count < 1 ? ErrorCode::invalid_argument : ErrorCode::limit_exceeded,
            "the count is {}; it must be from 1 to {}", options.count, kMostPlaces);
  }
  if (all.scores.shape()[0] == 0) {
    const auto one_empty = [](const Tensor& x, int value) {
      if (!x) return x;
      std::vector<std::int64_t> after(x.shape().rank());
      after[0] = 1;
      return pad(x, 0, after, {.value = value});
    };
    return suppress(
        {one_empty(all.boxes, 0), one_empty(all.scores, 0), one_empty(all.labels, -1), one_empty(all.keypoints, 0)},
        options);
  }
  Tensor left = reshape(keep_fp32(where((all.scores >= options.min_score) & (all.labels >= 0), all.scores, -HUGE_VAL)),
                        {1, 1, -1});
  const Tensor kinds = options.across_labels ? Tensor() : unsqueeze(all.labels, 0);
  const Tensor picks =
      reshape(composed::pick_boxes(unsqueeze(all.boxes, 0), left, options.max_overlap, options.count, kinds), -1);
  const auto picked = [&](const Tensor& x) { return x ? gather(x, picks) : x; };
  return cleared(
      {picked(all.boxes), picked(all.scores), where(picks < 0, -1, picked(all.labels)), picked(all.keypoints)});
}

Detections transform_detections(const Detections& found, const Tensor& matrix) {
  Detections moved = vision::checked(ops::Call("transform_detections"), found);
  const Tensor corners = gather(moved.boxes, Tensor::constant({4, 2}, {0, 1, 2, 1, 0, 3, 2, 3}), 1);
  moved.boxes = bounding_boxes(transform_points(corners, matrix));
  if (moved.keypoints) moved.keypoints = transform_points(moved.keypoints, matrix);
  return cleared(moved);
}

Tensor to_table(const Detections& found) {
  const Detections all = vision::checked(ops::Call("to_table"), found);
  std::vector parts{all.boxes, unsqueeze(all.scores, 1), unsqueeze(cast(all.labels, DataType::float32), 1)};
  if (all.keypoints) {
    const Shape& shape = all.keypoints.shape();
    parts.push_back(reshape(pad(all.keypoints, 0, {0, 0, 3 - shape[2]}, {.value = 1}), {shape[0], shape[1] * 3}));
  }
  return keep_fp32(concat(parts, 1));
}

std::vector<DetectedObject> objects_in(std::span<const float> table, const Shape& shape) {
  if (shape.rank() != 2 || shape[1] < kFirstKeypointColumn || shape[1] % 3 != 0 ||
      shape.elements() != std::ssize(table))
    fail(ErrorCode::shape_mismatch, "objects_in: {} values of shape {} are no table of detections", table.size(),
         shape);
  std::vector<DetectedObject> objects;
  for (; !table.empty(); table = table.subspan(shape[1])) {
    if (!(table[5] >= 0 && table[5] < 0x1p31F)) continue;
    DetectedObject object{{{table[0], table[1], table[2], table[3]}, table[4], static_cast<int>(table[5])}};
    for (std::int64_t i = kFirstKeypointColumn; i < shape[1]; i += 3)
      object.keypoints.push_back({table[i], table[i + 1], table[i + 2]});
    objects.push_back(std::move(object));
  }
  return objects;
}

}  // namespace gltensor
