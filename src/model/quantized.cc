#include "model/quantized.h"

#include <algorithm>

namespace gltensor::model {
namespace {

// Products of 8-bit values are summed as floats, which is exact up to 2^24. Scaling them by a power of two keeps that,
// and keeps the sums in the range of half storage.
constexpr double kProductScale = 1.0 / 256;

/// Sums of products of steps, which were scaled by `kProductScale`, in the output's quantisation.
Tensor requantize(const Tensor& sums, const Tensor& scale, const Quantized& y) {
  // One factor, as integer runtimes have it, so that ties round the same way.
  return quantize(sums * (scale / y.scale / kProductScale), 1, y.zero);
}

}  // namespace

Tensor along(const Tensor& parameter, int axis, int rank) {
  if (parameter.shape().elements() == 1) return reshape(parameter, {});
  return parameter.shape().rank() == 1 ? aligned(parameter, std::max(axis, 0), rank) : parameter;
}

Tensor quantized_conv(const Quantized& x, const Quantized& weights, const Tensor& bias, const ConvOptions& options,
                      const Quantized& y) {
  const Tensor offsets = bias ? cast(bias, DataType::float32) * kProductScale : Tensor();
  const Tensor sums = conv(x.steps(), weights.steps(kProductScale), offsets, options);
  return requantize(sums, reshape(x.scale, {}) * along(reshape(weights.scale, -1), 1, sums.shape().rank()), y);
}

Tensor quantized_matmul(const Quantized& a, const Quantized& b, const Quantized& y, const Tensor& bias) {
  const Tensor sums = matmul(a.steps(), b.steps(kProductScale));
  return requantize(bias ? sums + as_real(bias) * kProductScale : sums, a.scale * b.scale, y);
}

Tensor quantized_add(const Quantized& a, const Quantized& b, const Quantized& y) {
  return quantize(a.real() + b.real(), y.scale, y.zero);
}

Tensor quantized_mean(const Quantized& x, const Sizes& axes, const Quantized& y) {
  return requantize(mean(x.steps(kProductScale), axes, {.keep_dims = true}), x.scale, y);
}

}  // namespace gltensor::model
