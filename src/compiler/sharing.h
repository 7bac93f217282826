// Layers that differ only in their sizes share a program, since compiling is most of a first run.
#pragma once

#include <span>
#include <string>

#include "compiler/kernel.h"
#include "core/format.h"

namespace gltensor::compiler {

/// An integer in a kernel's statements, which may become a uniform.
inline std::string marked(std::int64_t value) { return text("#{}", value); }

/// Makes the kernels' tags GLSL. Among kernels whose text differs only in marked integers, those that differ become
/// constants, and the others literals. "x * #4 + #56" and "x * #4 + #28" both become "x * 4 + size0".
void share_programs(std::span<Kernel> kernels);

}  // namespace gltensor::compiler
