#pragma once

#include "gltensor/runtime/tensor.h"
#include "kernels/convolution.h"

namespace gltensor::runtime {

/// Everything that decides how a graph is run, and never what it computes.
struct Tuning {
  PlanOptions options{};
  kernels::ConvolutionVariant convolution{};
  /// Planes for the general kernel, where a stage can use them; 0 leaves it to the device.
  int planes = 0;
};

}  // namespace gltensor::runtime
