#pragma once

#include <functional>
#include <span>

#include "onnx/arguments.h"

/// Those that another operator may name.
#define GLTENSOR_ACTIVATIONS                                                                                        \
  "Relu|Tanh|Sigmoid|Affine|LeakyRelu|ThresholdedRelu|ScaledTanh|HardSigmoid|Elu|Softsign|Softplus|Clip|HardSwish|" \
  "Selu"

namespace gltensor::onnx {

using Function = std::function<Tensor(const Tensor&)>;

/// It takes the parameters that it has off the front of these, as far as there are any.
Function activation_named(std::string_view name, std::span<const double>& alphas, std::span<const double>& betas);

}  // namespace gltensor::onnx
