// Convolutions, products, pooling and resizing.
#include <algorithm>

#include "tflite/arguments.h"

#define GLTENSOR_TFLITE_WINDOW "padding=SAME|VALID stride_w stride_h "

namespace gltensor::tflite {
namespace {

using model::Quantized;

Sizes pair_of(const Arguments& node, const std::string& name) {
  return {node.integer(name + "_h"), node.integer(name + "_w")};
}
AutoPad padding_of(const Arguments& node) {
  return node.mode("padding") == "SAME" ? AutoPad::same_upper : AutoPad::none;
}

/// The steps of the weights, with their axes in this order, if the whole layer is in integers and has a scale for no
/// other axis than the first.
std::optional<Quantized> integer_weights(Arguments& node, const Sizes& order) {
  std::optional<Quantized> weights = node.steps("weights");
  const std::optional<Quantized> x = node.steps("x");
  const bool has_real_bias = node.has("bias") && is_floating(node.raw("bias").type());
  if (!weights || !x || x->scale.shape().rank() != 0 || has_real_bias || !node.output().is_quantized() ||
      node.output().quantization.scales.size() != 1)
    return std::nullopt;
  weights->values = transpose(weights->values, order);
  if (weights->scale.shape().rank() == 0) return weights;
  for (Tensor* parameter : {&weights->scale, &weights->zero})
    *parameter = transpose(unsqueeze(*parameter, axis_range(0, count_of(order) - parameter->shape().rank())), order);
  return weights->scale.shape()[0] == weights->scale.shape().elements() ? weights : std::nullopt;
}

/// `order` turns the weights to [out channels, in channels, H, W].
Tensor convolve(Arguments& node, const Sizes& order) {
  const Tensor x = node.image();
  const Tensor real_weights = transpose(node.tensor("weights"), order);
  const ConvOptions options{.stride = pair_of(node, "stride"),
                            .dilation = pair_of(node, "dilation"),
                            .groups = x.shape()[1] / std::max<std::int64_t>(real_weights.shape()[1], 1),
                            .auto_pad = padding_of(node)};
  if (const std::optional<Quantized> weights = integer_weights(node, order))
    return quantized_conv(node.steps("x", true).value(), *weights, node.raw("bias"), options,
                          node.output().with_steps({}, 0));
  return conv(x, real_weights, node.tensor("bias"), options);
}

Tensor import_conv_3d(Arguments& node) {
  const auto triple = [&](const std::string& name) {
    return Sizes{node.integer(name + "_d"), node.integer(name + "_h"), node.integer(name + "_w")};
  };
  return moved(
      conv(moved(node.tensor("x"), -1, 1), transpose(node.tensor("weights"), {4, 3, 0, 1, 2}), node.tensor("bias"),
           {.stride = triple("stride"), .dilation = triple("dilation"), .auto_pad = padding_of(node)}),
      1, -1);
}

/// Its padding is that of the convolution which it undoes.
Tensor import_transpose_conv(Arguments& node) {
  const Tensor x = node.image();
  const Tensor weights = transpose(node.tensor("weights"), {3, 0, 1, 2});
  const Shape wanted(node.integers("shape", 4));
  const Sizes stride = pair_of(node, "stride");
  Sizes padding(4);
  for (const int axis : {0, 1}) {
    if (stride[axis] < 1) fail(ErrorCode::invalid_argument, "a stride is {}", stride[axis]);
    const std::int64_t size = wanted[1 + axis];
    const auto excess = [&](std::int64_t steps) {
      return (steps - 1) * stride[axis] + weights.shape()[2 + axis] - size;
    };
    if (padding_of(node) != AutoPad::none)
      padding[axis] = std::max<std::int64_t>(excess(ceil_div(size, stride[axis])), 0) / 2;
    padding[2 + axis] = excess(x.shape()[2 + axis]) - padding[axis];
  }
  return conv_transpose(x, weights, node.tensor("bias"), {.stride = stride, .padding = padding});
}

Tensor import_fully_connected(Arguments& node) {
  const Shape matrix = node.raw("weights").shape();
  if (matrix.rank() != 2) fail(ErrorCode::shape_mismatch, "its weights are {}, and not a matrix", matrix);
  const auto rows = [&](const Tensor& x) { return node.flag("keep_num_dims") ? x : reshape(x, {-1, matrix[1]}); };
  if (const std::optional<Quantized> weights = integer_weights(node, {0, 1})) {
    Quantized x = node.steps("x").value();
    x.values = rows(x.values);
    const Quantized columns{transpose(weights->values), transpose(weights->scale), transpose(weights->zero)};
    return quantized_matmul(x, columns, node.output().with_steps({}, 0), node.raw("bias"));
  }
  const Tensor product = matmul(rows(node.tensor("x")), transpose(node.tensor("weights")));
  return node.has("bias") ? product + node.tensor("bias") : product;
}

Tensor import_batch_matmul(Arguments& node) {
  const auto matrix = [&](const char* name, const char* adjoint) {
    return node.flag(adjoint) ? moved(node.tensor(name), -1, -2) : node.tensor(name);
  };
  return matmul(matrix("x", "adj_x"), matrix("weights", "adj_y"));
}

Operator pooling(std::string_view name, Tensor (*pool)(const Tensor&, const Ints&, const PoolOptions&)) {
  const auto import = [pool](Arguments& node) {
    return pool(node.image(), pair_of(node, "filter"),
                {.stride = pair_of(node, "stride"), .auto_pad = padding_of(node)});
  };
  return {name, "x", GLTENSOR_TFLITE_WINDOW "filter_w filter_h " GLTENSOR_FUSED_ACTIVATION, import};
}

Tensor average(const Tensor& x, const Ints& window, const PoolOptions& options) {
  if (is_floating(x.type())) return average_pool(x, window, options);
  // Ties are common among steps, and go away from zero. The factor is past what the division may lose.
  return cast(round(average_pool(as_real(x), window, options) * (1 + 0x1p-20)), x.type());
}

Tensor root_mean_square(const Tensor& x, const Ints& window, const PoolOptions& options) {
  return sqrt(average_pool(x * x, window, options));
}

Tensor resized(Arguments& node, Interpolation interpolation) {
  ResizeOptions options{interpolation, Alignment::asymmetric, Rounding::down};
  if (node.flag("align_corners") && node.flag("half_pixel_centers"))
    fail(ErrorCode::bad_file, "it aligns both corners and centres");
  if (node.flag("align_corners")) options = {interpolation, Alignment::corners, Rounding::half_up};
  if (node.flag("half_pixel_centers"))
    options.alignment =
        interpolation == Interpolation::nearest ? Alignment::half_pixel_for_nearest : Alignment::half_pixel;
  const Tensor x = node.image();
  const Shape size(node.integers("size", 2));
  // The taps of each axis are worked out on the host.
  node.scope().folding().spend(4 * (size[0] + size[1] + x.shape()[2] + x.shape()[3]));
  return resize(x, size, options);
}

}  // namespace

Operators layer_operators() {
  using Node = Arguments&;
  return {
      pooling("AVERAGE_POOL_2D", average).moving(),
      pooling("L2_POOL_2D", root_mean_square),
      pooling("MAX_POOL_2D", max_pool).moving(),
      {"BATCH_MATMUL", "x weights", "adj_x:b adj_y:b", import_batch_matmul},
      {"CONV_2D", "x weights bias?", GLTENSOR_TFLITE_WINDOW GLTENSOR_FUSED_ACTIVATION " dilation_w=1 dilation_h=1",
       [](Node node) {
         return convolve(node, {0, 3, 1, 2});
       }},
      {"CONV_3D", "x weights bias?",
       "padding=SAME|VALID stride_d stride_w stride_h " GLTENSOR_FUSED_ACTIVATION
       " dilation_d=1 dilation_w=1 dilation_h=1",
       import_conv_3d},
      {"DEPTHWISE_CONV_2D", "x weights bias?",
       GLTENSOR_TFLITE_WINDOW "_ " GLTENSOR_FUSED_ACTIVATION " dilation_w=1 dilation_h=1",
       [](Node node) {
         return convolve(node, {3, 0, 1, 2});
       }},
      {"FULLY_CONNECTED", "x weights bias?", GLTENSOR_FUSED_ACTIVATION " weights_format=DEFAULT keep_num_dims:b",
       import_fully_connected},
      {"RESIZE_BILINEAR", "x #size", "_ _ align_corners:b half_pixel_centers:b",
       [](Node node) { return resized(node, Interpolation::linear); }},
      Operator("RESIZE_NEAREST_NEIGHBOR", "x #size", "align_corners:b half_pixel_centers:b",
               [](Node node) { return resized(node, Interpolation::nearest); })
          .moving(),
      {"TRANSPOSE_CONV", "#shape weights x bias?", GLTENSOR_TFLITE_WINDOW GLTENSOR_FUSED_ACTIVATION,
       import_transpose_conv},
  };
}

}  // namespace gltensor::tflite
