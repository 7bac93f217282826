// Blurs, and what makes a model's mask fit for the screen. A mask is an image of one channel, from 0 to 1. Each throws
// `shape_mismatch`, `type_mismatch` or `invalid_argument` at the call.
#pragma once

#include "gltensor/runtime/tensor.h"

namespace gltensor {

/// A Gaussian blur with a deviation of `sigma` pixels. It is made on a smaller copy, so a wider one costs less; that
/// leaves it within 2% of the image's range, or 5% near its edges. With `weights`, a mask of any size, each pixel
/// counts that much: a person who has no weight leaves no halo on the background.
Tensor blur(const Tensor& image, float sigma, const Tensor& weights = {});

struct RefineOptions {
  int radius = 4;  ///< How far an edge may move, in the mask's pixels. It is at most 64.
  /// Differences of colour whose square is below this are taken for noise, and not for edges.
  float epsilon = 1e-3F;
};
/// A mask of any size as one of `frame`'s size, whose edges follow those of the frame. This is the guided filter of He,
/// Sun and Tang, worked out on a small copy. `frame` has 1, 3 or 4 channels; alpha is ignored.
Tensor refine_mask(const Tensor& mask, const Tensor& frame, const RefineOptions& options = {});

/// Steadies a mask over time. `previous` is the last frame's result, and may start as zeros. Where the model is unsure,
/// up to `strength` of that is kept; where it is sure, none is, so that movement leaves no trail.
Tensor smooth_mask(const Tensor& mask, const Tensor& previous, float strength = 0.8F);

}  // namespace gltensor
