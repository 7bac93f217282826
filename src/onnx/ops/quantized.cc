#include "model/quantized.h"

#include "onnx/ops/windows.h"

namespace gltensor::onnx {
namespace {

Tensor as_real(const Tensor& x) { return cast(x, DataType::float32); }

/// A scale or a zero point, ready to broadcast. A value may serve all elements, a slice of them, or a block.
Tensor granular(const Arguments& node, const Tensor& parameter) {
  if (parameter.shape().elements() == 1) return reshape(parameter, {});
  const int axis = node.rank() == 1 ? 0 : node.axis(1);
  const std::int64_t length = node.shape()[axis];
  const std::int64_t block = node.small("block_size", 0);
  Sizes expected = block > 0 ? sizes_of(node.x()) : Sizes{length};
  if (block > 0) expected[axis] = ceil_div(length, block);
  if (sizes_of(parameter) != expected) {
    fail(ErrorCode::shape_mismatch, "a scale or zero point is {}, but must be [{}] for {}", parameter.shape(),
         join(expected), node.shape());
  }
  if (block <= 0) return aligned(parameter, axis, node.rank());
  return gather(parameter, arange(0, static_cast<double>(length), 1, DataType::int32) / block, axis);
}

Tensor import_quantize(const Arguments& node) {
  const Tensor given = node.tensor("zero_point");
  const Tensor zero = given ? granular(node, given) : full({}, 0, node.type("output_dtype", DataType::uint8));
  const Tensor scale = granular(node, node.tensor("scale"));
  if (node.type("precision", scale.type()) != DataType::float16)
    return quantize(as_real(node.x()), as_real(scale), zero);
  const auto as_half = [](const Tensor& x) { return cast(x, DataType::float16); };
  return quantize(as_half(as_real(as_half(node.x())) / as_real(as_half(scale))), 1, zero);
}

Tensor import_dequantize(const Arguments& node) {
  const Tensor scale = granular(node, node.tensor("scale"));
  const Operand zero = node.has("zero_point") ? granular(node, node.tensor("zero_point")) : Operand(0);
  return dequantize(node.x(), cast(scale, node.type("output_dtype", scale.type())), zero);
}

/// An operand of a QLinear operator, whose parameters are the inputs NAME_scale and NAME_zero_point.
model::Quantized quantized(const Arguments& node, const std::string& name, int axis = 0) {
  const Tensor values = node.tensor(name);
  const Tensor zero = node.tensor(name + "_zero_point");
  const Tensor& like = values ? values : node.x();
  const int rank = like.shape().rank();
  if (axis < 0) axis += rank;
  return {values, model::along(as_real(node.tensor(name + "_scale")), axis, rank),
          zero ? model::along(zero, axis, rank) : full({}, 0, like.type())};
}

Tensor import_qlinear_conv(const Arguments& node) {
  const model::Quantized w = quantized(node, "w");
  return quantized_conv(quantized(node, "x", 1), w, node.tensor("b"), conv_options(node, w.values.shape()),
                        quantized(node, "y"));
}

Tensor import_qlinear_matmul(const Arguments& node) {
  return quantized_matmul(quantized(node, "a", -2), quantized(node, "b", -1), quantized(node, "y"));
}

Tensor import_qlinear_add(const Arguments& node) {
  return quantized_add(quantized(node, "a"), quantized(node, "b"), quantized(node, "y"));
}

Tensor import_qlinear_pool(const Arguments& node) {
  const Sizes axes = node.flag("channels_last") ? axis_range(1, node.rank() - 1) : spatial_axes(node.x());
  return quantized_mean(quantized(node, "x"), axes, quantized(node, "y"));
}

}  // namespace

Operators quantized_operators() {
  return {
      {"DequantizeLinear", 10, "x scale zero_point?", "axis block_size output_dtype:type", import_dequantize},
      {"QuantizeLinear", 10, "x scale zero_point?", "axis block_size output_dtype:type precision:type saturate",
       import_quantize},
      {"QLinearConv", 10, "x x_scale x_zero_point w w_scale w_zero_point y_scale y_zero_point b?",
       GLTENSOR_WINDOW_ATTRIBUTES "group", import_qlinear_conv},
      {"QLinearMatMul", 10, "a a_scale a_zero_point b b_scale b_zero_point y_scale y_zero_point", "",
       import_qlinear_matmul},
      {"QLinearAdd", 1, "a a_scale a_zero_point? b b_scale b_zero_point? y_scale y_zero_point?", "", import_qlinear_add,
       kMicrosoft},
      {"QLinearGlobalAveragePool", 1, "x x_scale x_zero_point y_scale y_zero_point", "channels_last",
       import_qlinear_pool, kMicrosoft},
  };
}

}  // namespace gltensor::onnx
