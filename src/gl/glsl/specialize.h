// Turns the texture macros into plain GLSL for one combination of storages.
#pragma once

#include <string>

#include "gl/glsl/forms.h"
#include "gl/glsl/interface.h"
#include "gl/glsl/preprocessor.h"

namespace gltensor::gl::glsl {

/// The text for the driver.
std::string specialize(const Unit& unit, ShaderType shader_type, const Interface& interface,
                       const Specialization& specialization, Adaptations adaptations);

}  // namespace gltensor::gl::glsl
