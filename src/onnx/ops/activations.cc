#include "onnx/ops/activations.h"

#include <cmath>

namespace gltensor::onnx {

Function activation_named(std::string_view name, std::span<const double>& alphas, std::span<const double>& betas) {
  const auto take = [](std::span<const double>& values, float fallback) {
    return values.empty() ? fallback : static_cast<float>(std::exchange(values, values.subspan(1))[0]);
  };
  const auto with_one = [&](float fallback, Tensor (*function)(const Tensor&, float)) -> Function {
    return [function, alpha = take(alphas, fallback)](const Tensor& x) { return function(x, alpha); };
  };
  const auto with_two = [&](float first, float second, Tensor (*function)(const Tensor&, float, float)) -> Function {
    return [function, alpha = take(alphas, first), beta = take(betas, second)](const Tensor& x) {
      return function(x, alpha, beta);
    };
  };
  const std::initializer_list<std::pair<std::string_view, Tensor (*)(const Tensor&)>> plain{
      {"Relu", relu},         {"Tanh", tanh},         {"Sigmoid", sigmoid},
      {"Softsign", softsign}, {"Softplus", softplus}, {"HardSwish", hard_swish}};
  for (const auto& [word, function] : plain) {
    if (word == name) return function;
  }
  if (name == "Elu") return with_one(1, elu);
  if (name == "LeakyRelu") return with_one(0.01F, [](const Tensor& x, float slope) { return leaky_relu(x, slope); });
  if (name == "ThresholdedRelu")
    return with_one(1, [](const Tensor& x, float least) { return where(x > least, x, 0); });
  if (name == "HardSigmoid") return with_two(0.2F, 0.5F, hard_sigmoid);
  if (name == "Selu") return with_two(1.67326319F, 1.05070102F, selu);
  if (name == "Affine") return with_two(1, 0, [](const Tensor& x, float a, float b) { return x * a + b; });
  if (name == "ScaledTanh") return with_two(1, 1, [](const Tensor& x, float a, float b) { return tanh(x * b) * a; });
  if (name == "Clip")
    return with_two(-HUGE_VALF, HUGE_VALF, [](const Tensor& x, float low, float high) { return clip(x, low, high); });
  fail(ErrorCode::unsupported, "activation {} is not supported", in_quotes(name));
}

}  // namespace gltensor::onnx
