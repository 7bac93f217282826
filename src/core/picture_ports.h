// What an input or an output says of the picture that it holds.
#pragma once

#include "gltensor/core/picture_options.h"
#include "gltensor/core/rect.h"
#include "gltensor/core/tensor_info.h"

namespace gltensor {

/// Where a tensor has the axes of an image. Those that it lacks are -1.
struct ImageAxes {
  int channel = -1;
  int row = -1;
  int column = -1;
};

/// Unset unless they are [H, W], [C, H, W] or [H, W, C] with 1, 3 or 4 channels, perhaps after a batch.
std::optional<ImageAxes> image_axes(const std::vector<Dimension>& dimensions);
std::optional<ImageAxes> image_axes(const Shape& shape);
/// 1, 3 or 4.
std::int64_t picture_channels(const TensorInfo& input);
/// The same options, with the mean and the deviation that the model asks for if they have neither.
PictureOptions with_stated_range(PictureOptions options, const TensorInfo& input);

/// A side times `factor`, rounded, and at least 1.
int scaled_side(std::int64_t side, double factor);
/// Where a whole picture lies once it has been fitted to other sides. With `Fit::crop` it reaches outside those.
Rect placement_of(std::int64_t width, std::int64_t height, std::int64_t to_width, std::int64_t to_height, Fit fit);

}  // namespace gltensor
