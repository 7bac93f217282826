#pragma once

#include "gl/driver_traits.h"
#include "kernels/kernel.h"

namespace gltensor::kernels {

/// The kernel for any stage: a formula, after a loop if the stage has one.
Kernel general_kernel(const graph::Stage& stage, const Placement& placement, bool long_steps,
                      const gl::DriverTraits& traits);

}  // namespace gltensor::kernels
