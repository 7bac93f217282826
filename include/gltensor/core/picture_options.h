#pragma once

#include <vector>

namespace gltensor {

/// How a picture takes another shape. `crop` keeps the centre, and `pad` adds black bars.
enum class Fit { stretch, crop, pad };

/// How a model sees pictures: as `(pixel - mean) / deviation`, with pixels from 0 to 255.
struct PictureOptions {
  /// Each has one number, one for each of the model's channels, or none. With neither, those that the model states
  /// apply, or else floats run from 0 to 1. With a mean alone, the deviation is 1.
  std::vector<float> mean{};
  std::vector<float> deviation{};
  bool bgr = false;  ///< The model's channels are blue, green and red.
  Fit fit = Fit::stretch;
  /// For an input's symbolic sides. Where they are 0, those keep the picture's proportions, or its size.
  int width = 0;
  int height = 0;
};

}  // namespace gltensor
