#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gl/glsl/tokens.h"

namespace gltensor::gl::glsl {

/// The `#define`s of a shader, and their expansion.
class Macros {
 public:
  /// `definition` is what follows `#define`.
  void define(TokenSpan definition, int line);
  void undefine(const std::string& name) { macros_.erase(name); }
  [[nodiscard]] bool defined(const std::string& name) const { return macros_.count(name) != 0; }

  Tokens expand(TokenSpan input, int depth = 0);

 private:
  struct Macro {
    std::optional<std::vector<std::string>> parameters;
    Tokens body;
    bool expanding = false;
  };
  class Reader;

  Tokens replacement(const Macro& macro, const Token& name, Reader& reader, int depth);

  std::map<std::string, Macro, std::less<>> macros_;
  std::size_t tokens_made_ = 0;
};

}  // namespace gltensor::gl::glsl
