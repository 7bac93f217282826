// Layers that take and give 8-bit values, as float operators that give the same answers.
#pragma once

#include "model/lowering.h"

namespace gltensor::model {

/// Values that stand for `(values - zero) * scale`. The last two broadcast to the first, and the scale is float32.
struct Quantized {
  Tensor values;
  Tensor scale;
  Tensor zero;

  [[nodiscard]] Tensor real() const { return dequantize(values, scale, zero); }
  /// Its distance from the zero point, times `factor`.
  [[nodiscard]] Tensor steps(double factor = 1) const { return dequantize(values, factor, zero); }
};

/// A scale or a zero point, ready to broadcast: a single value as a scalar, and a list along `axis` of `rank` axes.
Tensor along(const Tensor& parameter, int axis, int rank);

// Of `y`, these use only the scale and the zero point, which are the result's.

/// In these two, `bias` is in steps of the product of the two scales, or is absent.
Tensor quantized_conv(const Quantized& x, const Quantized& weights, const Tensor& bias, const ConvOptions& options,
                      const Quantized& y);
Tensor quantized_matmul(const Quantized& a, const Quantized& b, const Quantized& y, const Tensor& bias = {});
Tensor quantized_add(const Quantized& a, const Quantized& b, const Quantized& y);
/// It keeps the axes, with a size of 1.
Tensor quantized_mean(const Quantized& x, const Sizes& axes, const Quantized& y);

}  // namespace gltensor::model
