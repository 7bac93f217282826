// Our own kernels as the driver takes them. Nothing here parses them.
#pragma once

#include <string>

#include "core/kernel_code.h"
#include "gl/glsl/forms.h"
#include "gl/glsl/interface.h"

namespace gltensor::gl::glsl {

Interface interface_of(const KernelCode& kernel);
/// The fragment shader for one combination of storages.
std::string framed(const KernelCode& kernel, const Specialization& specialization, const Adaptations& adaptations);

}  // namespace gltensor::gl::glsl
