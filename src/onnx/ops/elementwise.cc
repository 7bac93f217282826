#include <numeric>

#include "onnx/arguments.h"

namespace gltensor::onnx {
namespace {

using Binary = Tensor (*)(const Operand&, const Operand&);

Operator unary(std::string_view name, std::int64_t since, Tensor (*function)(const Tensor&)) {
  return {name, since, "x", "", [function](const Arguments& node) { return function(node.x()); }};
}

/// Before opset 7, an attribute could say where the second operand lines up with the first.
Tensor second_operand(const Arguments& node) {
  Tensor b = node.tensor("b");
  if (!node.flag("broadcast") || !node.has("axis") || b.shape().elements() == 1) return b;
  return aligned(b, node.axis(), node.rank());
}

Operator binary(std::string_view name, std::int64_t since, Binary function) {
  return {name, since, "a b", since < 7 ? "axis broadcast" : "",
          [function](const Arguments& node) { return function(node.x(), second_operand(node)); }};
}

Operator variadic(std::string_view name, Binary function) {
  return {name, 6, "x*", "", [function](const Arguments& node) {
            return std::accumulate(node.inputs().begin() + 1, node.inputs().end(), node.x(), function);
          }};
}

Operator with_alpha(std::string_view name, std::int64_t since, float fallback,
                    Tensor (*function)(const Tensor&, float)) {
  return {name, since, "x", "alpha",
          [=](const Arguments& node) { return function(node.x(), node.number("alpha", fallback)); }};
}

Tensor erf_of_any(const Tensor& x) {
  return is_floating(x.type()) ? erf(x) : cast(erf(cast(x, DataType::float32)), x.type());
}

Tensor import_mean(const Arguments& node) {
  // In float32, where halves do not overflow on the way.
  return in_float32(node.x(), [&](Tensor total) {
    for (const Tensor& next : std::span(node.inputs()).subspan(1)) total = total + cast(next, DataType::float32);
    return total / node.inputs().size();
  });
}

Tensor import_pow(const Arguments& node) {
  const Tensor& base = node.x();
  const Tensor exponent = second_operand(node);
  if (base.type() == exponent.type()) return pow(base, exponent);
  if (!is_floating(base.type()) && !is_floating(exponent.type())) return pow(base, cast(exponent, base.type()));
  const Tensor real = cast(exponent, DataType::float32);
  Tensor power = in_float32(base, [&](const Tensor& x) { return pow(x, real); });
  if (is_floating(base.type())) return power;
  // Truncation would show the least error in a power that is whole.
  return where((real == floor(real)) & (real >= 0), pow(base, cast(real, base.type())), power);
}

Tensor import_clip(const Arguments& node) {
  if (node.has("min") && node.has("max")) return clip(node.x(), node.operand("min"), node.operand("max"));
  if (node.has("min")) return maximum(node.x(), node.operand("min"));
  return node.has("max") ? minimum(node.x(), node.operand("max")) : node.x();
}

Tensor import_prelu(const Arguments& node) {
  const Tensor slope = node.tensor("slope");
  // Before opset 7 there was no broadcasting, and a list of slopes was one for each channel.
  const bool per_channel = node.opset() < 7 && slope.shape().rank() == 1 && node.rank() > 1;
  return leaky_relu(node.x(), per_channel ? aligned(slope, 1, node.rank()) : slope);
}

Tensor import_shrink(const Arguments& node) {
  return in_float32(node.x(), [&](const Tensor& x) {
    return where(x < -node.number("lambd", 0.5F), x + node.number("bias", 0),
                 where(x > node.number("lambd", 0.5F), x - node.number("bias", 0), 0));
  });
}

Tensor import_is_inf(const Arguments& node) {
  Tensor found = is_inf(node.x());
  if (!node.flag("detect_negative", true)) found = found & (node.x() > 0);
  return node.flag("detect_positive", true) ? found : found & (node.x() < 0);
}

}  // namespace

Operators elementwise_operators() {
  using Node = const Arguments&;
  return {
      unary("Abs", 6, abs),
      unary("Acos", 7, acos),
      unary("Acosh", 9, acosh),
      unary("Asin", 7, asin),
      unary("Asinh", 9, asinh),
      unary("Atan", 7, atan),
      unary("Atanh", 9, atanh),
      unary("Ceil", 6, ceil),
      unary("Cos", 7, cos),
      unary("Cosh", 9, cosh),
      unary("Erf", 9, erf_of_any),
      unary("Exp", 6, exp),
      unary("Floor", 6, floor),
      unary("HardSwish", 14, hard_swish),
      unary("IsNaN", 9, is_nan),
      unary("Log", 6, log),
      unary("Mish", 18, mish),
      unary("Neg", 6, operator-),
      unary("Not", 1, operator~),
      unary("Reciprocal", 6, [](const Tensor& x) { return 1 / x; }),
      unary("Relu", 6, relu),
      unary("Round", 11, round),
      unary("Sigmoid", 6, sigmoid),
      unary("Sign", 9, sign),
      unary("Sin", 7, sin),
      unary("Sinh", 9, sinh),
      unary("Softplus", 1, softplus),
      unary("Softsign", 1, softsign),
      unary("Sqrt", 6, sqrt),
      unary("Tan", 7, tan),
      unary("Tanh", 6, tanh),
      binary("Add", 6, operator+),
      binary("And", 1, operator&),
      binary("Div", 6, operator/),
      binary("Equal", 1, gltensor::operator==),
      binary("Greater", 1, gltensor::operator>),
      binary("GreaterOrEqual", 12, gltensor::operator>=),
      binary("Less", 1, gltensor::operator<),
      binary("LessOrEqual", 12, gltensor::operator<=),
      binary("Mul", 6, operator*),
      binary("Or", 1, operator|),
      binary("Sub", 6, operator-),
      binary("Xor", 1, operator^),
      variadic("Max", maximum),
      variadic("Min", minimum),
      variadic("Sum", operator+),
      with_alpha("Celu", 12, 1, celu),
      with_alpha("Elu", 6, 1, elu),
      with_alpha("LeakyRelu", 6, 0.01F, [](const Tensor& x, float alpha) { return leaky_relu(x, alpha); }),
      with_alpha("Swish", 24, 1, [](const Tensor& x, float alpha) { return x * sigmoid(x * alpha); }),
      with_alpha("ThresholdedRelu", 10, 1, [](const Tensor& x, float alpha) { return where(x > alpha, x, 0); }),
      // `saturate` and `round_mode` concern only the 8-bit floats.
      {"Cast", 6, "x", "to:type saturate round_mode=up|down|nearest",
       [](Node node) { return cast(node.x(), node.type("to")); }},
      {"CastLike", 15, "x ~target_type", "saturate round_mode=up|down|nearest",
       [](Node node) { return cast(node.x(), node.tensor("target_type").type()); }},
      {"Clip", 6, "x min? max?", "min max", import_clip},
      {"Gelu", 20, "x", "approximate=none|tanh",
       [](Node node) { return node.mode("approximate") == "tanh" ? gelu_tanh(node.x()) : gelu(node.x()); }},
      {"HardSigmoid", 6, "x", "alpha beta",
       [](Node node) { return hard_sigmoid(node.x(), node.number("alpha", 0.2F), node.number("beta", 0.5F)); }},
      {"IsInf", 10, "x", "detect_negative detect_positive", import_is_inf},
      {"Mean", 6, "x*", "", import_mean},
      {"Mod", 10, "a b", "fmod",
       [](Node node) {
         return node.flag("fmod") ? fmod(node.x(), node.tensor("b")) : mod(node.x(), node.tensor("b"));
       }},
      {"Pow", 1, "a b", "axis broadcast", import_pow},
      {"PRelu", 6, "x slope", "", import_prelu},
      {"Selu", 6, "x", "alpha gamma",
       [](Node node) { return selu(node.x(), node.number("alpha", 1.67326319F), node.number("gamma", 1.05070102F)); }},
      {"Shrink", 9, "x", "bias lambd", import_shrink},
      {"Where", 9, "condition x y", "", [](Node node) { return where(node.x(), node.tensor("x"), node.tensor("y")); }},
  };
}

}  // namespace gltensor::onnx
