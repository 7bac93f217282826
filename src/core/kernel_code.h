#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gltensor {

/// One of our own fragment shaders, without what depends on its textures' storages or on the driver. Saved plans hold
/// these, so all that `code` may rely on is part of their format.
struct KernelCode {
  /// Plain GLSL ES 3.00, with every function that it calls. Its `void compute()` reads input N with `LOAD_N(position)`
  /// and sets `resultN` for output N. It may use `int page` and `uvec4 constants[]`, and no name that starts with
  /// "gs_".
  std::string code{};
  std::vector<bool> half_inputs{};  ///< For each input, whether `mediump` is enough.
  int first_output = 0;             ///< The location of `result0`.
  int outputs = 1;
  int constant_vectors = 0;
  std::size_t block_bytes = 0;  ///< Of the uniform block "Weights", if `code` declares it.

  /// Two that have the same key are the same.
  [[nodiscard]] std::string key() const;
};

/// The value of each `$(TAG)` in a file of shaders/.
using ShaderTags = std::map<std::string, std::string, std::less<>>;

/// That file with its tags filled in, and without blank lines. A tag that has no value is dropped.
std::string filled_in(std::string_view shader, const ShaderTags& tags);

}  // namespace gltensor
