#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "gl/glsl/tokens.h"

namespace gltensor::gl::glsl {

using Constants = std::map<std::string, std::int64_t, std::less<>>;

/// The value of an integer expression, or nothing if it is not one that is made of numbers and `constants`.
std::optional<std::int64_t> evaluate(TokenSpan expression, const Constants& constants = {});

}  // namespace gltensor::gl::glsl
