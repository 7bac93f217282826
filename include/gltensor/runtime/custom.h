// Your own GLSL as an operator.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gltensor/gl/filter.h"
#include "gltensor/runtime/image.h"

namespace gltensor {

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

/// Applies a GLSL expression of type `float` to each element, and fuses as any element-wise operator does.
/// It sees each of up to 8 operands as a `float` of that name. They are floats of one type, broadcast together, and not
/// all constants. Throws `bad_shader` with the driver's log unless the text is one such expression.
Tensor glsl_expression(std::string_view expression, const std::vector<NamedTensor>& operands);

struct ApplyFilterOptions {
  std::optional<Size> size{};  ///< By default that of the first input.
  int channels = 4;
  DataType type = DataType::float32;
  int outputs = 1;
  /// How `TEXTURE_SAMPLE` reads the inputs.
  TextureFilter filter = TextureFilter::nearest;
  TextureWrap wrap = TextureWrap::clamp;
};

/// Runs a filter as a pass of the graph, and gives its outputs. These and its inputs are [height, width, at most 4],
/// and the shader sees each as a texture: uint8 as 0 to 1, int32 as `ivec4`. The filter is kept alive, and draws with
/// the uniforms that it has at that time. Throws as `GLFilter::run` does.
std::vector<Tensor> apply_filter(const GLFilter& filter, const std::vector<NamedTensor>& inputs,
                                 const ApplyFilterOptions& options = {});

}  // namespace gltensor
