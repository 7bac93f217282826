// Between images and the tensors that models take and give.
#pragma once

#include <optional>
#include <vector>

#include "gltensor/model/model.h"
#include "gltensor/runtime/image.h"

namespace gltensor::cli {

enum class Fit { stretch, crop, pad };

/// A model takes `(pixel - mean) / deviation`, with pixels from 0 to 255 and in the order of its channels.
struct PhotoOptions {
  std::vector<float> mean{};
  std::vector<float> deviation{};
  bool bgr = false;
  std::vector<int> size{};  ///< The width and the height, or nothing.
  Fit fit = Fit::stretch;
};

/// Where a tensor has the axes of an image. Those that it lacks are -1.
struct ImageAxes {
  int channel = -1;
  int row = -1;
  int column = -1;
};

/// Unset unless they are [H, W], [C, H, W] or [H, W, C] with 1, 3 or 4 channels, perhaps after a batch.
std::optional<ImageAxes> image_axes(const std::vector<Dimension>& dimensions);

/// 1, 3 or 4.
std::int64_t photo_channels(const TensorInfo& input);
/// The same options, with the mean and the deviation that the model asks for if they have neither.
PhotoOptions with_stated_range(PhotoOptions options, const TensorInfo& input);
/// An RGB image with the size, channels, layout, range and type of a model's input.
Tensor fit_photo(const Tensor& image, const TensorInfo& input, const PhotoOptions& options);

/// The first item of a model's output as uint8 [H, W, C], or no tensor if it is not like an image. `range` has the
/// values of black and white. Without it, an image with as many channels as the photo had is taken to be scaled as that
/// was.
Tensor output_pixels(const Tensor& output, std::int64_t photo_channels, const PhotoOptions& options,
                     const std::vector<float>& range);

}  // namespace gltensor::cli
