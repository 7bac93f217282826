#pragma once

#include "onnx/arguments.h"

/// The attributes of every sliding window, to put in front of an operator's own.
#define GLTENSOR_WINDOW_ATTRIBUTES "auto_pad=NOTSET|SAME_UPPER|SAME_LOWER|VALID dilations kernel_shape pads strides "

namespace gltensor::onnx {

/// The attributes of Conv, which QLinearConv has too.
ConvOptions conv_options(const Arguments& node, const Shape& weights);
/// With the attributes of AveragePool.
Tensor average_pool_for(const Arguments& node, const Tensor& x);
/// The axes after N and C. Throws if there are none.
Sizes spatial_axes(const Tensor& x);

}  // namespace gltensor::onnx
