// Reading between elements. Each throws `shape_mismatch`, `type_mismatch` or `invalid_argument` at the call.
#pragma once

#include <vector>

#include "gltensor/runtime/indexing.h"

namespace gltensor {

enum class Interpolation { nearest, linear, cubic };

/// How output positions map to input positions, with ONNX's definitions.
enum class Alignment {
  half_pixel,
  half_pixel_symmetric,
  pytorch_half_pixel,
  half_pixel_for_nearest,
  corners,
  asymmetric,
  region
};

/// Which neighbour `Interpolation::nearest` takes.
enum class Rounding { half_down, half_up, down, up };

struct ResizeOptions {
  Interpolation interpolation = Interpolation::linear;
  Alignment alignment = Alignment::half_pixel;
  Rounding rounding = Rounding::half_down;
  bool antialias = false;        ///< Widens the filter when shrinking.
  bool exclude_outside = false;  ///< Drops the taps outside the input, where they would repeat its edge.
  float cubic_a = -0.75F;
  /// One for each of `sizes`, for mapping positions. By default, each output size over its input size.
  std::vector<double> scales{};
  /// For `Alignment::region`: the start of each axis and then the end of each, from 0 to 1, and what lies outside.
  std::vector<double> region{};
  float outside = 0;
};

/// Gives the last axes of `x` these sizes. Integers are interpolated as floats, rounded and saturated.
Tensor resize(const Tensor& x, const Ints& sizes, const ResizeOptions& options = {});

struct SampleOptions {
  Interpolation interpolation = Interpolation::linear;
  Border border = Border::constant;  ///< A constant border is zero.
  /// Widens the filter wherever the image shrinks. It needs linear interpolation, and a few passes for smaller copies.
  bool antialias = false;
};

struct GridSampleOptions {
  Interpolation interpolation = Interpolation::linear;
  Border border = Border::constant;
  bool align_corners = false;  ///< -1 and 1 are the centres of the outer elements, and not their edges.
};

/// Samples floats [N, C, ...] at the positions in `grid`, which is [N, ..., axes] with the last axis's position first.
Tensor grid_sample(const Tensor& x, const Tensor& grid, const GridSampleOptions& options = {});

}  // namespace gltensor
