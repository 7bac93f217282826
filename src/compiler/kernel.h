#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "compiler/launch.h"
#include "compiler/weights.h"
#include "graph/stage.h"

namespace gltensor::compiler {

/// The value of each `$(TAG)` in a shader.
using Tags = std::map<std::string, std::string, std::less<>>;

/// A file of shaders/, and what fills it. Its texture macros become GLSL once the storages are known.
struct Shader {
  std::string source;
  Tags tags{};

  /// Two that have the same key have the same text.
  [[nodiscard]] std::string key() const {
    std::string all = source;
    for (const auto& [tag, value] : tags) all.append("$").append(tag).append("=").append(value);
    return all;
  }
};

/// A stage as a filter's source and the draws that compute it. The filter's inputs are the stage's sources, in order,
/// apart from one that is in a uniform block. Its tags are not GLSL until `share_programs` has seen them.
struct Kernel {
  Shader shader;
  std::vector<unsigned> constants{};  ///< For the uniform "constants", if there are any.
  std::vector<Launch> launches{};
  std::int64_t steps = 0;  ///< Of the shader's loop, if it has one that usually runs.
};

/// Where a stage's values come from and go to.
struct Placement {
  std::vector<Layout> sources;
  Layout output;
  std::optional<WeightBlock> block{};
  bool multiplies_halves = false;

  bool operator==(const Placement&) const = default;
};

}  // namespace gltensor::compiler
