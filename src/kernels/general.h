#pragma once

#include "gl/driver_traits.h"
#include "kernels/kernel.h"

namespace gltensor::kernels {

/// The kernel for any stage that has no tuned convolution: a formula, after a loop if the stage has one.
Kernel general_kernel(const graph::Stage& stage, const Placement& placement, const gl::DriverTraits& traits);

}  // namespace gltensor::kernels
