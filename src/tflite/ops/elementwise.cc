#include <cmath>

#include "model/bits.h"
#include "tflite/arguments.h"

namespace gltensor::tflite {
namespace {

Operator unary(std::string_view name, Tensor (*function)(const Tensor&)) {
  return {name, "x", "", [function](Arguments& node) { return function(node.x()); }};
}

Operator binary(std::string_view name, Tensor (*function)(const Operand&, const Operand&),
                std::string_view options = "") {
  return {name, "a b", options, [function](Arguments& node) { return function(node.operand(0), node.operand(1)); }};
}

/// All that these do is done for every operator.
Tensor unchanged(const Tensor& x) { return x; }

Tensor import_floor_div(Arguments& node) {
  const Tensor a = node.operand(0);
  const Tensor b = node.operand(1);
  if (is_floating(a.type())) return floor(a / b);
  return a / b - cast(mod(a, b) != fmod(a, b), a.type());
}

Tensor import_squared_difference(Arguments& node) {
  const Tensor difference = node.operand(0) - node.operand(1);
  return difference * difference;
}

Tensor import_add_n(Arguments& node) {
  Tensor total = node.operand(0);
  for (std::size_t i = 1; i < node.inputs(); ++i) total = total + node.operand(i);
  return total;
}

/// A list of conditions may choose whole rows.
Tensor import_select(Arguments& node) {
  const Tensor a = node.tensor("a");
  const Tensor condition = node.tensor("condition");
  return where(
      condition.shape().rank() == 1 && a.shape().rank() > 1 ? aligned(condition, 0, a.shape().rank()) : condition, a,
      node.tensor("b"));
}

Tensor import_fake_quant(Arguments& node) {
  const int bits = node.small("num_bits");
  if (bits < 2 || bits > 16) fail(ErrorCode::bad_file, "its num_bits is {}", bits);
  const auto levels = static_cast<float>((1 << bits) - 1 - (node.flag("narrow_range") ? 1 : 0));
  const float scale = (node.number("max") - node.number("min")) / levels;
  // The range moves a little, so that 0 is one of the levels.
  const float zero = std::round(std::min(std::max(-node.number("min") / scale, 0.0F), levels));
  return floor((clip(node.x(), -zero * scale, (levels - zero) * scale) + zero * scale) / scale + 0.5) * scale -
         zero * scale;
}

}  // namespace

Operators elementwise_operators() {
  using Node = Arguments&;
  return {
      unary("ABS", abs),
      unary("CEIL", ceil),
      unary("COS", cos),
      unary("DENSIFY", unchanged).moving(),
      unary("DEQUANTIZE", unchanged),
      unary("ELU", [](const Tensor& x) { return elu(x); }),
      unary("EXP", exp),
      unary("FLOOR", floor),
      unary("HARD_SWISH", hard_swish),
      unary("LOG", log),
      unary("LOGICAL_NOT", operator~),
      unary("LOGISTIC", sigmoid),
      unary("NEG", operator-),
      unary("QUANTIZE", unchanged).moving(),
      unary("RELU", relu),
      unary("RELU6", relu6),
      unary("RELU_0_TO_1", [](const Tensor& x) { return clip(x, 0, 1); }),
      unary("RELU_N1_TO_1", [](const Tensor& x) { return clip(x, -1, 1); }),
      unary("ROUND", round),
      unary("RSQRT", [](const Tensor& x) { return 1 / sqrt(x); }),
      unary("SIGN", sign),
      unary("SIN", sin),
      unary("SQRT", sqrt),
      unary("SQUARE", [](const Tensor& x) { return x * x; }),
      unary("TANH", tanh),
      binary("ADD", operator+, GLTENSOR_FUSED_ACTIVATION),
      binary("DIV", operator/, GLTENSOR_FUSED_ACTIVATION),
      binary("EQUAL", gltensor::operator==),
      binary("FLOOR_MOD", mod),
      binary("GREATER", gltensor::operator>),
      binary("GREATER_EQUAL", gltensor::operator>=),
      binary("LESS", gltensor::operator<),
      binary("LESS_EQUAL", gltensor::operator<=),
      binary("LOGICAL_AND", operator&),
      binary("LOGICAL_OR", operator|),
      binary("MAXIMUM", maximum).moving(),
      binary("MINIMUM", minimum).moving(),
      binary("MUL", operator*, GLTENSOR_FUSED_ACTIVATION),
      binary("NOT_EQUAL", gltensor::operator!=),
      binary("POW", pow),
      binary("SUB", operator-, GLTENSOR_FUSED_ACTIVATION),
      {"ADD_N", "x*", "", import_add_n},
      {"ATAN2", "y x", "", [](Node node) { return model::angle_of(node.operand(1), node.operand(0)); }},
      {"BITWISE_XOR", "a b", "", [](Node node) { return model::bit_xor(node.operand(0), node.operand(1)); }},
      {"CAST", "x", "", [](Node node) { return cast(node.raw("x"), node.output().type); }},
      {"FAKE_QUANT", "x", "min:f max:f num_bits narrow_range:b", import_fake_quant},
      {"FLOOR_DIV", "a b", "", import_floor_div},
      {"GELU", "x", "approximate:b",
       [](Node node) { return node.flag("approximate") ? gelu_tanh(node.x()) : gelu(node.x()); }},
      {"LEAKY_RELU", "x", "alpha:f", [](Node node) { return leaky_relu(node.x(), node.number("alpha")); }},
      {"PRELU", "x slope", "", [](Node node) { return leaky_relu(node.x(), node.operand(1)); }},
      Operator("SELECT", "condition a b", "", import_select).moving(),
      Operator("SELECT_V2", "condition a b", "",
               [](Node node) { return where(node.operand(0), node.operand(1), node.operand(2)); })
          .moving(),
      {"SQUARED_DIFFERENCE", "a b", "", import_squared_difference},
  };
}

}  // namespace gltensor::tflite
