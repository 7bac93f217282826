#include "model/quantized.h"

#include "onnx/ops/windows.h"

namespace gltensor::onnx {
namespace {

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
  if (node.guest() == Guest::uint16) {
    constexpr int kMiddle = 32768;
    return as_int(quantize(as_real(node.x()), as_real(scale), cast(zero - kMiddle, DataType::int16))) + kMiddle;
  }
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

/// A function of real values, between two quantisations.
Operator qlinear(std::string_view name, std::string_view attributes,
                 Tensor (*function)(const Arguments&, const Tensor&)) {
  const auto import = [function](const Arguments& node) {
    const model::Quantized y = quantized(node, "y");
    return quantize(function(node, quantized(node, "x").real()), y.scale, y.zero);
  };
  return {name, 1, "x x_scale x_zero_point? y_scale y_zero_point?", attributes, import, kMicrosoft};
}

Tensor qlinear_average(const Arguments& node, const Tensor& x) {
  return node.flag("channels_last") ? moved(average_pool_for(node, moved(x, -1, 1)), 1, -1) : average_pool_for(node, x);
}

Tensor qlinear_softmax(const Arguments& node, const Tensor& x) {
  const int axis = node.axis(-1);
  if (node.integer("opset") >= 13) return softmax(x, axis);
  const Sizes sizes = sizes_of(x);
  return reshape(softmax(reshape(x, {-1, product_of(std::span(sizes).subspan(axis))})), sizes);
}

Tensor import_qlinear_mul(const Arguments& node) {
  const model::Quantized y = quantized(node, "y");
  return quantize(quantized(node, "a").real() * quantized(node, "b").real(), y.scale, y.zero);
}

Tensor import_qlinear_where(const Arguments& node) {
  return quantize(where(node.x(), quantized(node, "a").real(), quantized(node, "b").real()), node.tensor("y_scale"),
                  node.tensor("y_zero_point"));
}

Tensor import_qlinear_concat(const Arguments& node) {
  const std::vector<Tensor>& given = node.inputs();
  if (given.size() % 3 != 2) fail(ErrorCode::bad_file, "each of its parts needs a scale and a zero point");
  std::vector<Tensor> parts;
  for (std::size_t i = 2; i < given.size(); i += 3)
    parts.push_back(dequantize(given[i], reshape(given[i + 1], {}), reshape(given[i + 2], {})));
  return quantize(concat(parts, node.small("axis")), reshape(given[0], {}), reshape(given[1], {}));
}

/// The whole floats of an input less its zero point, which lies along `axis` if it is a list.
Tensor steps_of(const Arguments& node, const std::string& name, int axis) {
  const Tensor values = node.tensor(name);
  const Tensor zero = node.tensor(name + "_zero_point");
  const int rank = values.shape().rank();
  return dequantize(values, 1, zero ? Operand(model::along(zero, axis < 0 ? axis + rank : axis, rank)) : Operand(0));
}

Tensor integer_product(const Arguments& node) {
  return keep_fp32(matmul(steps_of(node, "a", -2), steps_of(node, "b", -1)));
}

Tensor import_conv_integer(const Arguments& node) {
  return as_int(conv(steps_of(node, "x", 1), steps_of(node, "w", 0), conv_options(node, node.tensor("w").shape())));
}

/// Bytes whose range is that of `x`, with 0 in it.
model::Quantized quantized_to_fit(const Tensor& x) {
  const Tensor exact = keep_fp32(x);
  const Tensor low = minimum(min(exact), 0);
  const Tensor span = maximum(max(exact), 0) - low;
  const Tensor scale = where(span == 0, 1, span / UINT8_MAX);
  const Tensor zero = quantize(-low, scale, full({}, 0, DataType::uint8));
  return {quantize(exact, scale, zero), scale, zero};
}

Results import_dynamic_quantize(const Arguments& node) {
  const model::Quantized y = quantized_to_fit(node.x());
  return std::vector{y.values, y.scale, y.zero};
}

Tensor with_bias(const Arguments& node, const Tensor& x) { return node.has("bias") ? x + node.tensor("bias") : x; }

Tensor import_dynamic_matmul(const Arguments& node) {
  const model::Quantized a = quantized_to_fit(node.x());
  return with_bias(node, keep_fp32(matmul(a.steps(), steps_of(node, "b", -1))) * (a.scale * node.tensor("b_scale")));
}

Tensor import_integer_matmul_to_float(const Arguments& node) {
  return with_bias(node,
                   cast(integer_product(node) * (as_real(node.tensor("a_scale")) * as_real(node.tensor("b_scale"))),
                        node.tensor("a_scale").type()));
}

Tensor import_qgemm(const Arguments& node) {
  const auto matrix = [&](const char* name, bool transposed, int axis) {
    const Tensor steps = steps_of(node, name, transposed ? 1 - axis : axis);
    return transposed ? transpose(steps) : steps;
  };
  Tensor sums = keep_fp32(matmul(matrix("a", node.flag("transA"), 0), matrix("b", node.flag("transB"), 1)));
  if (node.has("c")) sums = sums + as_real(node.tensor("c"));
  const Tensor scale = node.tensor("a_scale") * node.tensor("b_scale") * node.number("alpha", 1);
  if (!node.has("y_scale")) return sums * scale;
  const model::Quantized y = quantized(node, "y");
  return quantize(sums * (scale / y.scale), 1, y.zero);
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
      {"ConvInteger", 10, "x w x_zero_point? w_zero_point?", GLTENSOR_WINDOW_ATTRIBUTES "group", import_conv_integer},
      {"DynamicQuantizeLinear", 11, "x", "", import_dynamic_quantize},
      {"MatMulInteger", 10, "a b a_zero_point? b_zero_point?", "",
       [](const Arguments& node) { return as_int(integer_product(node)); }},
      {"DequantizeLinear", 1, "x scale zero_point?", "axis", import_dequantize, kMicrosoft},
      {"QuantizeLinear", 1, "x scale zero_point?", "axis", import_quantize, kMicrosoft},
      {"DynamicQuantizeMatMul", 1, "a b b_scale b_zero_point? bias?", "", import_dynamic_matmul, kMicrosoft},
      {"MatMulIntegerToFloat", 1, "a b a_scale b_scale a_zero_point? b_zero_point? bias?", "",
       import_integer_matmul_to_float, kMicrosoft},
      {"QGemm", 1, "a a_scale a_zero_point b b_scale b_zero_point c? y_scale? y_zero_point?", "alpha transA transB",
       import_qgemm, kMicrosoft},
      {"QLinearConcat", 1, "y_scale y_zero_point parts*", "axis", import_qlinear_concat, kMicrosoft},
      {"QLinearMul", 1, "a a_scale a_zero_point? b b_scale b_zero_point? y_scale y_zero_point?", "", import_qlinear_mul,
       kMicrosoft},
      {"QLinearWhere", 1, "condition a a_scale a_zero_point b b_scale b_zero_point y_scale y_zero_point", "",
       import_qlinear_where, kMicrosoft},
      qlinear("QLinearAveragePool", GLTENSOR_WINDOW_ATTRIBUTES "ceil_mode channels_last count_include_pad",
              qlinear_average),
      qlinear("QLinearLeakyRelu", "alpha",
              [](const Arguments& node, const Tensor& x) { return leaky_relu(x, node.number("alpha", 0.01F)); }),
      qlinear("QLinearReduceMean", "axes keepdims",
              [](const Arguments& node, const Tensor& x) {
                return mean(x, node.integers("axes"), {node.flag("keepdims", true)});
              }),
      qlinear("QLinearSigmoid", "", [](const Arguments& /*node*/, const Tensor& x) { return sigmoid(x); }),
      qlinear("QLinearSoftmax", "axis opset", qlinear_softmax),
      {"QLinearAdd", 1, "a a_scale a_zero_point? b b_scale b_zero_point? y_scale y_zero_point?", "", import_qlinear_add,
       kMicrosoft},
      {"QLinearGlobalAveragePool", 1, "x x_scale x_zero_point y_scale y_zero_point", "channels_last",
       import_qlinear_pool, kMicrosoft},
  };
}

}  // namespace gltensor::onnx
