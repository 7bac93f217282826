// Element-wise operators. Operands broadcast as in NumPy, and must be of one type: nothing is promoted.
// Each throws `shape_mismatch` or `type_mismatch` at the call. Results follow IEEE 754 and NumPy.
#pragma once

#include "gltensor/runtime/arguments.h"

namespace gltensor {

/// A float becomes an integer by truncation, and is 0 if it is NaN. It saturates at 32 bits, or 64 for int64, and
/// narrower integers wrap. A float that is too large for float16 becomes infinite.
Tensor cast(const Tensor& x, DataType type);
/// The same values. Under `Precision::fp16` they stay float32, and so does what they are computed from, inputs
/// included, back to the last convolution or matrix product. Any type but float32 is returned as it is.
Tensor keep_fp32(const Tensor& x);

// Arithmetic on any type but bool. Integers wrap; their division truncates, and by zero gives zero.
Tensor operator+(const Operand& a, const Operand& b);
Tensor operator-(const Operand& a, const Operand& b);
Tensor operator*(const Operand& a, const Operand& b);
Tensor operator/(const Operand& a, const Operand& b);
Tensor operator-(const Tensor& x);
/// The remainder with the sign of `b`, as in NumPy.
Tensor mod(const Operand& a, const Operand& b);
/// The remainder with the sign of `a`, as in C.
Tensor fmod(const Operand& a, const Operand& b);
Tensor pow(const Operand& base, const Operand& exponent);
/// These three give NaN if any operand is NaN.
Tensor minimum(const Operand& a, const Operand& b);
Tensor maximum(const Operand& a, const Operand& b);
Tensor clip(const Tensor& x, const Operand& low, const Operand& high);
Tensor abs(const Tensor& x);
Tensor sign(const Tensor& x);
Tensor relu(const Tensor& x);
Tensor relu6(const Tensor& x);
/// `x` where it is positive, and `x * slope` elsewhere. A tensor of slopes makes it PReLU.
Tensor leaky_relu(const Tensor& x, const Operand& slope = 0.01);

// Comparisons give bool tensors.
Tensor operator==(const Operand& a, const Operand& b);
Tensor operator!=(const Operand& a, const Operand& b);
Tensor operator<(const Operand& a, const Operand& b);
Tensor operator<=(const Operand& a, const Operand& b);
Tensor operator>(const Operand& a, const Operand& b);
Tensor operator>=(const Operand& a, const Operand& b);

// Logic on bool tensors.
Tensor operator&(const Operand& a, const Operand& b);
Tensor operator|(const Operand& a, const Operand& b);
Tensor operator^(const Operand& a, const Operand& b);
Tensor operator~(const Tensor& x);
/// The value that is not chosen has no effect, even if it is NaN. Two numbers give float32 unless both are integers.
Tensor where(const Tensor& condition, const Operand& if_true, const Operand& if_false);

// Functions of float tensors.
Tensor is_nan(const Tensor& x);
Tensor is_inf(const Tensor& x);
Tensor floor(const Tensor& x);
Tensor ceil(const Tensor& x);
/// Ties go to the even neighbour.
Tensor round(const Tensor& x);
Tensor sqrt(const Tensor& x);
Tensor exp(const Tensor& x);
Tensor log(const Tensor& x);
Tensor erf(const Tensor& x);
Tensor sin(const Tensor& x);
Tensor cos(const Tensor& x);
Tensor tan(const Tensor& x);
Tensor asin(const Tensor& x);
Tensor acos(const Tensor& x);
Tensor atan(const Tensor& x);
Tensor sinh(const Tensor& x);
Tensor cosh(const Tensor& x);
Tensor tanh(const Tensor& x);
Tensor asinh(const Tensor& x);
Tensor acosh(const Tensor& x);
Tensor atanh(const Tensor& x);

// Activations of float tensors, with ONNX's definitions and defaults.
Tensor sigmoid(const Tensor& x);
Tensor hard_sigmoid(const Tensor& x, float alpha = 0.2F, float beta = 0.5F);
Tensor hard_swish(const Tensor& x);
Tensor elu(const Tensor& x, float alpha = 1);
Tensor celu(const Tensor& x, float alpha = 1);
Tensor selu(const Tensor& x, float alpha = 1.67326319F, float gamma = 1.05070102F);
Tensor gelu(const Tensor& x);
/// GELU's approximation by tanh.
Tensor gelu_tanh(const Tensor& x);
Tensor softplus(const Tensor& x);
Tensor softsign(const Tensor& x);
Tensor mish(const Tensor& x);

/// `round(x / scale) + zero_point`, saturated to the type of `zero_point`, which is int8, uint8 or int16.
Tensor quantize(const Tensor& x, const Operand& scale, const Tensor& zero_point);
/// `(x - zero_point) * scale` in the type of `scale`, which is float32 for a number.
Tensor dequantize(const Tensor& x, const Operand& scale, const Operand& zero_point = 0);

}  // namespace gltensor
