// A model's output as a picture.
#pragma once

#include <vector>

#include "gltensor/runtime/pictures.h"

namespace gltensor::cli {

/// Scores and lists of boxes have the axes of a thinner image than this.
constexpr std::int64_t kThinnestImage = 5;

bool is_like_an_image(const Shape& shape);
/// The first item of such an output. `range` has the values of black and white. Without it, an image with as many
/// channels as the photo had is taken to be scaled as that was.
Tensor output_image(const Tensor& output, std::int64_t photo_channels, const PictureOptions& photo,
                    const std::vector<float>& range);
/// An image as uint8 [H, W, C].
Tensor levels_of(const Tensor& image);

}  // namespace gltensor::cli
