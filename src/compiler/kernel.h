#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/weights.h"
#include "core/kernel_code.h"
#include "graph/stage.h"

namespace gltensor::compiler {

/// A stage as a shader. The shader's inputs are the stage's sources, in order, apart from
/// one that is in a uniform block.
struct Kernel {
  ShaderTags tags;      ///< Those of general.glsl. They are not GLSL until `share_programs` has seen them.
  KernelCode shader{};  ///< Its code is made from those, last of all.
  std::vector<unsigned> constants{};  ///< For the uniform "constants", if there are any.
  std::int64_t steps = 0;             ///< Of the shader's loop, if it has one that usually runs.
};

/// Where a stage's values come from and go to.
struct Placement {
  std::vector<Layout> sources;
  Layout output;
  std::optional<WeightBlock> block{};
  bool multiplies_halves = false;
};

}  // namespace gltensor::compiler
