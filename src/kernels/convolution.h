// The tuned 2-D convolution. Its output is an atlas, and each draw covers the tiles that share one range of a uniform
// buffer, so that no weight is fetched from a texture.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gl/driver_traits.h"
#include "kernels/kernel.h"
#include "kernels/variant.h"

namespace gltensor::kernels {

/// A bank is the output channels of one cell. A step is one tap of the window, for a chunk of slices of four channels.
struct ConvolutionPlan {
  Layout output;
  std::int64_t banks = 0;
  std::int64_t banks_per_draw = 0;  ///< One, or all.
  std::int64_t slices = 0;          ///< Of one group.
  std::int64_t chunk = 0;
  std::int64_t steps = 0;
  std::int64_t step_vectors = 0;
  std::int64_t steps_per_block = 0;
  std::int64_t blocks = 0;  ///< Of one draw.
  std::size_t block_stride = 0;

  [[nodiscard]] std::int64_t block_vectors() const { return banks_per_draw * steps_per_block * step_vectors; }
  /// Equal for plans that pack the same weights alike.
  [[nodiscard]] std::string packing_key() const;
};

/// Nothing if the general kernel suits the convolution better, or alone can do it.
std::optional<ConvolutionPlan> plan_convolution(const graph::Node& node, const Capabilities& capabilities,
                                                const gl::DriverTraits& traits, const Variant& variant);
Kernel convolution_kernel(const graph::Stage& stage, const Placement& placement, const ConvolutionPlan& plan,
                          const gl::DriverTraits& traits);
/// The contents of the uniform buffer, from float32 weights of this shape.
std::vector<float> pack_weights(const ConvolutionPlan& plan, const Shape& shape, const float* weights);

}  // namespace gltensor::kernels
