#pragma once

#include "gl/driver_traits.h"
#include "kernels/kernel.h"
#include "kernels/variant.h"

namespace gltensor::kernels {

/// The kernel for any stage that has no tuned convolution: a formula, after a loop if the stage has one.
Kernel general_kernel(const graph::Stage& stage, const Placement& placement, const gl::DriverTraits& traits,
                      const Variant& variant);
/// How many planes its output should have.
int general_planes(const graph::Stage& stage, const Capabilities& capabilities, const gl::DriverTraits& traits,
                   const Variant& variant);

}  // namespace gltensor::kernels
