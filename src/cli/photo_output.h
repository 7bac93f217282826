#pragma once

#include <vector>

#include "gltensor/runtime/pictures.h"

namespace gltensor::cli {

/// The first item of a model's output as uint8 [H, W, C], or no tensor if it is not like an image. `range` has the
/// values of black and white. Without it, an image with as many channels as the photo had is taken to be scaled as that
/// was.
Tensor output_pixels(const Tensor& output, std::int64_t photo_channels, const PictureOptions& photo,
                     const std::vector<float>& range);

}  // namespace gltensor::cli
