// What a shader declares. A driver reports only what it kept, and every declared name has to be accepted.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "gl/glsl/tokens.h"

namespace gltensor::gl::glsl {

struct Variable {
  std::string name;
  std::string type;  ///< Empty if a texture macro declared it, so that it suits any storage.
  bool is_array = false;
  int count = 1;
  int location = 0;          ///< Of an output.
  bool sampled = false;      ///< The shader reads it in a way that obeys filter and wrap modes.
  bool is_table = false;     ///< LUT_INPUT declared it.
  std::vector<bool> used{};  ///< For each element, whether the shader's code may name it.

  [[nodiscard]] bool adapts() const { return type.empty(); }
  [[nodiscard]] std::string element_name(int index) const { return is_array ? text("{}[{}]", name, index) : name; }
};

struct Interface {
  std::vector<Variable> inputs{};
  std::vector<Variable> outputs{};
  std::vector<Variable> uniforms{};
  std::vector<Variable> blocks{};
  std::vector<Variable> storage_blocks{};
  std::vector<Variable> attributes{};
  bool discards = false;
};

/// Leaves what it does not understand for the driver to judge.
Interface read_interface(TokenSpan code);

/// The variable of this name, or null.
inline const Variable* find(const std::vector<Variable>& variables, std::string_view name) {
  const auto found =
      std::find_if(variables.begin(), variables.end(), [&](const Variable& v) { return v.name == name; });
  return found == variables.end() ? nullptr : &*found;
}

/// The arguments of the texture macro at `at`. Throws unless there are `count` of them.
std::vector<TokenSpan> macro_arguments(TokenSpan code, std::size_t at, std::size_t count);
/// The statements and function definitions outside any function.
std::vector<TokenSpan> top_level(TokenSpan code);

}  // namespace gltensor::gl::glsl
