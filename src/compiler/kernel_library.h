#pragma once

#include "core/kernel_code.h"

namespace gltensor::compiler {

/// The same, with the functions of shaders/*_library.glsl that it calls in front of its code.
KernelCode with_library(KernelCode kernel);

}  // namespace gltensor::compiler
