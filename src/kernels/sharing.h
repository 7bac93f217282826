// Layers that differ only in their sizes share a program, since compiling is most of a first run.
#pragma once

#include <span>
#include <string>

#include "kernels/kernel.h"

namespace gltensor::kernels {

/// An integer in a kernel's statements, which may become a uniform.
inline std::string marked(std::int64_t value) { return text("#{}", value); }

/// Makes the kernels' tags GLSL. Among kernels whose text differs only in marked integers, those that differ become
/// constants, and the others literals.
void share_programs(std::span<Kernel> kernels);

}  // namespace gltensor::kernels
