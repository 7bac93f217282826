// Sliding windows over [N, C, ...] tensors with one to three spatial axes, and matrix products.
// Each throws `shape_mismatch`, `type_mismatch` or `invalid_argument` at the call.
#pragma once

#include <cstdint>

#include "gltensor/runtime/arguments.h"

namespace gltensor {

/// Padding that makes the output `ceil(input / stride)` long, or `input * stride` for a transposed convolution.
enum class AutoPad {
  none,
  same_upper,  ///< An odd one goes at the end.
  same_lower,  ///< An odd one goes at the start.
};

/// A shorthand: the operator of the same name, applied to the result, is fused just as well.
enum class Activation { none, relu, relu6, sigmoid, tanh, hard_swish };

/// `padding` is one amount, one for each axis, or those before each axis and then those after.
struct ConvOptions {
  Ints stride = 1;
  Ints padding = 0;
  Ints dilation = 1;
  std::int64_t groups = 1;
  Activation activation = Activation::none;
  AutoPad auto_pad = AutoPad::none;
};

/// Cross-correlation of floats with weights of shape [out channels, C / groups, ...]. `bias` has a value for each
/// output channel, or is `Tensor()`. Weights that depend on no placeholder are packed and uploaded once.
Tensor conv(const Tensor& x, const Tensor& weights, const Tensor& bias, const ConvOptions& options = {});
Tensor conv(const Tensor& x, const Tensor& weights, const ConvOptions& options = {});
/// The same, for [N, C, H, W] only.
Tensor conv2d(const Tensor& x, const Tensor& weights, const Tensor& bias, const ConvOptions& options = {});
Tensor conv2d(const Tensor& x, const Tensor& weights, const ConvOptions& options = {});

struct ConvTransposeOptions {
  Ints stride = 1;
  Ints padding = 0;         ///< Removed from the output; a negative amount adds to it.
  Ints output_padding = 0;  ///< Added at the end of each axis.
  Ints dilation = 1;
  std::int64_t groups = 1;
  AutoPad auto_pad = AutoPad::none;
};

/// The weights are [C, out channels / groups, ...].
Tensor conv_transpose(const Tensor& x, const Tensor& weights, const Tensor& bias,
                      const ConvTransposeOptions& options = {});

struct PoolOptions {
  Ints stride{};  ///< By default the window's size.
  Ints padding = 0;
  Ints dilation = 1;
  AutoPad auto_pad = AutoPad::none;
  bool ceil_mode = false;      ///< Keeps a last window that runs past the end, if it starts before the padding there.
  bool count_padding = false;  ///< An average counts the padding as zeros.
};

/// Takes any type but bool. Padding is never the maximum.
Tensor max_pool(const Tensor& x, const Ints& window, const PoolOptions& options = {});
/// The int64 row-major position in `x` of the first maximum in each window.
Tensor max_pool_indices(const Tensor& x, const Ints& window, const PoolOptions& options = {});
Tensor average_pool(const Tensor& x, const Ints& window, const PoolOptions& options = {});

/// NumPy's: leading axes broadcast, and a vector is a row on the left and a column on the right. Any type but bool.
Tensor matmul(const Tensor& a, const Tensor& b);

}  // namespace gltensor
