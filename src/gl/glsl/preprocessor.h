// GLSL's preprocessor, run here and not in the driver. The texture macros depend on which input they name, and that is
// known only once the user's own macros and conditions have been resolved.
#pragma once

#include <string>

#include "gl/glsl/tokens.h"
#include "gltensor/core/capabilities.h"

namespace gltensor::gl::glsl {

struct Unit {
  int version = 300;
  std::string directives;  ///< The `#extension` and `#pragma` lines, which go before any code.
  Tokens code;
};

/// Only the extensions and versions in `capabilities` exist for the shader.
Unit preprocess(const Tokens& source, const Capabilities& capabilities);

}  // namespace gltensor::gl::glsl
