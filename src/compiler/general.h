#pragma once

#include "compiler/kernel.h"
#include "compiler/launch.h"
#include "core/target.h"

namespace gltensor::compiler {

/// The kernel for any stage: a formula, after a loop if the stage has one.
Kernel general_kernel(const graph::Stage& stage, const Placement& placement, bool long_steps);
/// The draws that cover its output.
std::vector<Launch> launches_for(const graph::Stage& stage, const Placement& placement, const DriverTraits& traits);

}  // namespace gltensor::compiler
