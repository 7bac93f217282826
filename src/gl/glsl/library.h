#pragma once

#include <initializer_list>
#include <set>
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
  /// The same for text that defines none of them.
  [[nodiscard]] std::string text_needed_by(std::string_view code) const;

 private:
  struct Function {
    std::string name;
    Tokens definition;
  };

  /// In the order of their definitions.
  [[nodiscard]] std::vector<const Function*> reached_from(std::set<std::string_view> calls) const;

  std::vector<Function> functions_;
};

/// The functions behind the texture macros.
const Library& texture_library();

}  // namespace gltensor::gl::glsl
