// Convolutions and pooling.
#include "onnx/ops/windows.h"

#include <algorithm>

#include "graph/node.h"

namespace gltensor::onnx {
namespace {

PoolOptions window_options(const Arguments& node) {
  const std::size_t axes = spatial_axes(node.x()).size();
  // The sizes that `auto_pad` gives depend on neither `pads` nor `ceil_mode`.
  const bool is_explicit = node.mode("auto_pad") == "NOTSET";
  return {.stride = node.integers("strides", axes, 1),
          .padding = is_explicit ? node.integers("pads", 2 * axes, 0) : Sizes{0},
          .dilation = node.integers("dilations", axes, 1),
          .auto_pad = node.mode<AutoPad>("auto_pad", {{"NOTSET", AutoPad::none},
                                                      {"VALID", AutoPad::none},
                                                      {"SAME_UPPER", AutoPad::same_upper},
                                                      {"SAME_LOWER", AutoPad::same_lower}}),
          .ceil_mode = is_explicit && node.flag("ceil_mode"),
          .count_padding = node.flag("count_include_pad")};
}

Sizes pool_window(const Arguments& node) { return node.integers("kernel_shape", spatial_axes(node.x()).size()); }

Tensor import_conv(const Arguments& node) {
  const Tensor weights = node.tensor("w");
  return conv(node.x(), weights, node.tensor("b"), conv_options(node, weights.shape()));
}

Tensor import_conv_transpose(const Arguments& node) {
  const Tensor weights = node.tensor("w");
  const ConvOptions window = conv_options(node, weights.shape());
  const int axes = node.rank() - 2;
  ConvTransposeOptions options{.stride = window.stride,
                               .output_padding = node.integers("output_padding", axes, 0),
                               .dilation = window.dilation,
                               .groups = window.groups};
  const auto apply = [&](const Ints& padding) {
    options.padding = padding;
    return conv_transpose(node.x(), weights, node.tensor("b"), options);
  };
  Sizes sides = node.integers("output_shape");
  if (sides.empty() && window.auto_pad == AutoPad::none) return apply(window.padding);

  const Shape whole = apply(0).shape();
  if (sides.empty()) {
    for (int axis = 0; axis < axes; ++axis) sides.push_back(node.shape()[2 + axis] * window.stride.values()[axis]);
  }
  // Some exporters include N and C.
  const Shape wanted(sides);
  if (wanted.rank() != axes && wanted.rank() != node.rank()) {
    fail(ErrorCode::bad_file, "its output_shape is {}, but must have {} sizes", wanted, axes);
  }
  Sizes padding(std::size_t{2} * axes);
  for (int axis = 0; axis < axes; ++axis) {
    const std::int64_t total = whole[2 + axis] - wanted[axis - axes];
    // What is added goes at the end, as `output_padding` does.
    padding[axis] = std::max<std::int64_t>(window.auto_pad == AutoPad::same_upper ? total / 2 : total - total / 2, 0);
    padding[axes + axis] = total - padding[axis];
  }
  return apply(padding);
}

/// Positions in `shape`, with its spatial axes counted from the first and not from the last.
Tensor column_major(const Tensor& positions, const Shape& shape) {
  const std::int64_t plane = product_of(graph::span_of(shape).subspan(2));
  Tensor result = positions / plane * plane;
  std::int64_t row_stride = plane;
  std::int64_t column_stride = 1;
  for (int axis = 2; axis < shape.rank() && plane > 0; column_stride *= shape[axis++]) {
    row_stride /= shape[axis];
    result = result + mod(positions / row_stride, shape[axis]) * column_stride;
  }
  return result;
}

Results import_max_pool(const Arguments& node) {
  const Sizes window = pool_window(node);
  const PoolOptions options = window_options(node);
  const Tensor maxima = max_pool(node.x(), window, options);
  if (node.outputs() < 2) return maxima;
  const Tensor positions = max_pool_indices(node.x(), window, options);
  return std::vector{maxima, node.flag("storage_order") ? column_major(positions, node.shape()) : positions};
}

Tensor import_lp_pool(const Arguments& node) {
  const float power = node.number("p", 2);
  return in_float32(node.x(), [&](const Tensor& x) {
    const Tensor powers = pow(abs(x), power);
    if (!node.has("kernel_shape")) return pow(sum(powers, spatial_axes(x), {true}), 1 / power);
    // An average times the size of the window, which has to lie within the padding for that.
    PoolOptions options = window_options(node);
    const Sizes window = pool_window(node);
    options.count_padding = true;
    const Shape shape = average_pool(x, window, options).shape();
    if (options.ceil_mode) {
      Sizes padding = options.padding.values();
      for (std::size_t i = 0; i < window.size(); ++i) padding[window.size() + i] += options.stride.values()[i] - 1;
      options.padding = padding;
      options.ceil_mode = false;
    }
    Tensor sums = average_pool(powers, window, options) * product_of(window);
    for (int axis = 2; axis < shape.rank(); ++axis) sums = slice(sums, {axis, 0, shape[axis]});
    return pow(sums, 1 / power);
  });
}

}  // namespace

Tensor average_pool_for(const Arguments& node, const Tensor& x) {
  return average_pool(x, node.integers("kernel_shape", spatial_axes(x).size()), window_options(node));
}

Sizes spatial_axes(const Tensor& x) {
  if (x.shape().rank() < 3) fail(ErrorCode::shape_mismatch, "it needs [N, C, ...], but was given {}", x.shape());
  return axis_range(2, x.shape().rank());
}

ConvOptions conv_options(const Arguments& node, const Shape& weights) {
  const Sizes stated = node.integers("kernel_shape");
  if (!stated.empty() &&
      !std::equal(stated.begin(), stated.end(), weights.begin() + std::min(weights.rank(), 2), weights.end())) {
    fail(ErrorCode::shape_mismatch, "its kernel_shape is {}, but its weights are {}", Shape(stated), weights);
  }
  const PoolOptions window = window_options(node);
  return {.stride = window.stride,
          .padding = window.padding,
          .dilation = window.dilation,
          .groups = node.integer("group", 1),
          .auto_pad = window.auto_pad};
}

Operators window_operators() {
  using Node = const Arguments&;
  return {
      {"AveragePool", 1, "x", GLTENSOR_WINDOW_ATTRIBUTES "ceil_mode count_include_pad",
       [](Node node) { return average_pool_for(node, node.x()); }},
      {"Conv", 1, "x w b?", GLTENSOR_WINDOW_ATTRIBUTES "group", import_conv},
      {"ConvTranspose", 1, "x w b?", GLTENSOR_WINDOW_ATTRIBUTES "group output_padding output_shape",
       import_conv_transpose},
      {"GlobalAveragePool", 1, "x", "",
       [](Node node) { return mean(node.x(), spatial_axes(node.x()), {.keep_dims = true}); }},
      {"GlobalLpPool", 2, "x", "p", import_lp_pool},
      {"LpPool", 2, "x", GLTENSOR_WINDOW_ATTRIBUTES "ceil_mode p", import_lp_pool},
      {"GlobalMaxPool", 1, "x", "",
       [](Node node) { return max(node.x(), spatial_axes(node.x()), {.keep_dims = true}); }},
      {"MaxPool", 1, "x", GLTENSOR_WINDOW_ATTRIBUTES "ceil_mode storage_order", import_max_pool},
  };
}

}  // namespace gltensor::onnx
