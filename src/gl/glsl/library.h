#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "gl/glsl/tokens.h"

namespace gltensor::gl::glsl {

/// GLSL functions that shaders may call. Each shader gets only those that it reaches, which spares the driver's time.
class Library {
 public:
  /// Each source holds functions alone, and calls only those before it.
  Library(std::initializer_list<std::string_view> sources);

  /// The definitions that `code` needs and does not have, as generated code.
  [[nodiscard]] Tokens needed_by(TokenSpan code) const;

 private:
  struct Function {
    std::string name;
    Tokens definition;
  };
  std::vector<Function> functions_;
};

}  // namespace gltensor::gl::glsl
