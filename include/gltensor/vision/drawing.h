// Results, drawn over one image of 3 or 4 channels. A colour is red, green and blue from 0 to 1; what is drawn is
// opaque. Each throws `shape_mismatch`, `type_mismatch` or `invalid_argument` at the call.
#pragma once

#include "gltensor/vision/detection.h"

namespace gltensor {

/// A bright colour for each of some integers, along a new last axis. They repeat after twelve.
Tensor label_colors(const Tensor& labels);

/// Paints the pixels whose centres lie in `boxes`, [N, 4], with later ones on top. `colors` is [3] or [N, 3]. A pixel
/// costs one step for each 24 boxes.
Tensor fill_boxes(const Tensor& image, const Tensor& boxes, const Tensor& colors);

struct DrawOptions {
  float thickness = 2;     ///< Of a line, in pixels. A point is a square of twice that side.
  float min_score = 0.3F;  ///< For points that have a score.
};
/// The outline and the keypoints of each detection, in its label's colour.
Tensor draw_detections(const Tensor& image, const Detections& found, const DrawOptions& options = {});
/// `points` is [N, K, 2], or [N, K, 3] with a score each. `colors` is [3] or [N, 3].
Tensor draw_points(const Tensor& image, const Tensor& points, const Tensor& colors, const DrawOptions& options = {});
/// Tints the image by a mask of any size. `color` is [3], or an image [1, 3, H, W] of the mask's size.
Tensor draw_mask(const Tensor& image, const Tensor& mask, const Tensor& color, float opacity = 0.5F);

}  // namespace gltensor
