#include "model/bits.h"
#include "onnx/arguments.h"

namespace gltensor::onnx {
namespace {

Operator on_bits(std::string_view name, Tensor (*function)(const Tensor&, const Tensor&)) {
  return {name, 18, "a b", "", [function](const Arguments& node) { return function(node.x(), node.tensor("b")); }};
}

Tensor import_bit_shift(const Arguments& node) {
  return (node.mode("direction") == "LEFT" ? model::shift_left : model::shift_right)(node.x(), node.tensor("places"));
}

Tensor import_bit_cast(const Arguments& node) {
  return model::bit_cast(node.x(), node.guest() == Guest::uint16   ? DataType::int16
                                   : node.guest() == Guest::uint32 ? DataType::int32
                                                                   : node.type("to"));
}

}  // namespace

Operators bitwise_operators() {
  using Node = const Arguments&;
  return {
      on_bits("BitwiseAnd", model::bit_and),
      on_bits("BitwiseOr", model::bit_or),
      on_bits("BitwiseXor", model::bit_xor),
      {"BitCast", 26, "x", "to:type", import_bit_cast},
      {"BitShift", 11, "x places", "direction=LEFT|RIGHT", import_bit_shift},
      {"BitwiseNot", 18, "x", "", [](Node node) { return -node.x() - 1; }},
  };
}

}  // namespace gltensor::onnx
