#include "onnx/ops/windows.h"

namespace gltensor::onnx {
namespace {

// Products of 8-bit values are summed as floats, which is exact up to 2^24. Scaling them by a power of two keeps that,
// and keeps the sums in the range of half storage.
constexpr double kProductScale = 1.0 / 256;

Tensor as_real(const Tensor& x) { return cast(x, DataType::float32); }

/// A scale or a zero point, ready to broadcast: a single value as a scalar, and a list along `axis` of `rank` axes.
Tensor along(const Tensor& parameter, int axis, int rank) {
  if (parameter.shape().elements() == 1) return reshape(parameter, {});
  return parameter.shape().rank() == 1 ? aligned(parameter, std::max(axis, 0), rank) : parameter;
}

/// The same for QuantizeLinear and DequantizeLinear, where a value may also serve a block of elements.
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
struct Quantized {
  Quantized(const Arguments& node, const std::string& name, int axis = 0)
      : values(node.tensor(name)),
        scale(as_real(node.tensor(name + "_scale"))),
        zero(node.tensor(name + "_zero_point")) {
    const Tensor& model = values ? values : node.x();
    const int rank = model.shape().rank();
    scale = along(scale, axis < 0 ? axis + rank : axis, rank);
    zero = zero ? along(zero, axis < 0 ? axis + rank : axis, rank) : full({}, 0, model.type());
  }

  [[nodiscard]] Tensor real() const { return dequantize(values, scale, zero); }
  /// Its distance from the zero point, times `factor`.
  [[nodiscard]] Tensor steps(double factor = 1) const { return dequantize(values, factor, zero); }

  Tensor values;
  Tensor scale;
  Tensor zero;
};

/// Sums of products of steps, which were scaled by `kProductScale`, in the output's quantisation.
Tensor requantize(const Arguments& node, const Tensor& sums, const Tensor& scale) {
  const Quantized y(node, "y");
  // One factor, as integer runtimes have it, so that ties round the same way.
  return quantize(sums * (scale / y.scale / kProductScale), 1, y.zero);
}

Tensor import_qlinear_conv(const Arguments& node) {
  const Quantized x(node, "x", 1);
  const Quantized w(node, "w");
  const Tensor bias = node.has("b") ? as_real(node.tensor("b")) * kProductScale : Tensor();
  const Tensor sums = conv(x.steps(), w.steps(kProductScale), bias, conv_options(node, w.values.shape()));
  return requantize(node, sums, reshape(x.scale, {}) * along(reshape(w.scale, -1), 1, node.rank()));
}

Tensor import_qlinear_matmul(const Arguments& node) {
  const Quantized a(node, "a", -2);
  const Quantized b(node, "b", -1);
  return requantize(node, matmul(a.steps(), b.steps(kProductScale)), a.scale * b.scale);
}

Tensor import_qlinear_add(const Arguments& node) {
  const Quantized y(node, "y");
  return quantize(Quantized(node, "a").real() + Quantized(node, "b").real(), y.scale, y.zero);
}

Tensor import_qlinear_pool(const Arguments& node) {
  const Quantized x(node, "x");
  const Sizes axes = node.flag("channels_last") ? axis_range(1, node.rank() - 1) : spatial_axes(node.x());
  return requantize(node, mean(x.steps(kProductScale), axes, {.keep_dims = true}), x.scale);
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
