#pragma once

#include "model/lowering.h"

namespace gltensor::model {

/// Interpolates float32 images [N, C, H, W] linearly, with zeros around them. `places` is [N, h, w, 2], with x first
/// and whole numbers at the centres of pixels. Those stay exact, which the range from -1 to 1 of `grid_sample` would
/// undo.
Tensor sampled_at(const Tensor& images, const Tensor& places);

}  // namespace gltensor::model
