#include "onnx/guest_types.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "graph/fold.h"
#include "model/bits.h"
#include "onnx/arguments.h"
#include "runtime/access.h"

namespace gltensor::onnx {
namespace {

constexpr std::string_view kMoving =
    " Cast CastLike Concat Constant ConstantOfShape Expand Flatten Gather GatherElements GatherND Identity Reshape "
    "Shape "
    "Size Slice Split Squeeze Tile Transpose Unsqueeze Where ";
/// These are the same on signed integers.
constexpr std::string_view kWrapping =
    " Add BitCast BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor CumSum Equal Mul ReduceSum Sub Sum ";
constexpr std::string_view kOrdering =
    " ArgMax ArgMin Clip Greater GreaterOrEqual Less LessOrEqual Max Min ReduceMax ReduceMin TopK ";
/// These need the value itself.
constexpr std::string_view kByValue = " Abs DequantizeLinear Div Mod Pow QuantizeLinear Sign ";
/// The type of their results is not that of an input.
constexpr std::string_view kRetyping =
    " ArgMax ArgMin DequantizeLinear Equal Greater GreaterOrEqual Less LessOrEqual Shape Size ";

bool is_among(std::string_view list, std::string_view name) {
  return list.find(text(" {} ", name)) != std::string_view::npos;
}
bool is_cast(std::string_view name) { return name == "Cast" || name == "CastLike"; }

using model::is_constant;
using OnDoubles = double (*)(double, double);

OnDoubles function_of_doubles(std::string_view name) {
  static const std::map<std::string_view, OnDoubles> functions{
      {"Abs", [](double a, double) { return std::abs(a); }},
      {"Add", [](double a, double b) { return a + b; }},
      {"Ceil", [](double a, double) { return std::ceil(a); }},
      {"Cos", [](double a, double) { return std::cos(a); }},
      {"Div", [](double a, double b) { return a / b; }},
      {"Equal", [](double a, double b) { return a == b ? 1.0 : 0.0; }},
      {"Exp", [](double a, double) { return std::exp(a); }},
      {"Floor", [](double a, double) { return std::floor(a); }},
      {"Greater", [](double a, double b) { return a > b ? 1.0 : 0.0; }},
      {"GreaterOrEqual", [](double a, double b) { return a >= b ? 1.0 : 0.0; }},
      {"Less", [](double a, double b) { return a < b ? 1.0 : 0.0; }},
      {"LessOrEqual", [](double a, double b) { return a <= b ? 1.0 : 0.0; }},
      {"Log", [](double a, double) { return std::log(a); }},
      {"Max", [](double a, double b) { return std::isnan(b) ? b : std::max(a, b); }},
      {"Min", [](double a, double b) { return std::isnan(b) ? b : std::min(a, b); }},
      {"Mul", [](double a, double b) { return a * b; }},
      {"Neg", [](double a, double) { return -a; }},
      {"Pow", [](double a, double b) { return std::pow(a, b); }},
      {"Reciprocal", [](double a, double) { return 1 / a; }},
      {"Round", [](double a, double) { return std::nearbyint(a); }},
      {"Sin", [](double a, double) { return std::sin(a); }},
      {"Sqrt", [](double a, double) { return std::sqrt(a); }},
      {"Sub", [](double a, double b) { return a - b; }},
  };
  const auto found = functions.find(name);
  return found == functions.end() ? nullptr : found->second;
}

/// Of a constant of any type.
std::vector<double> doubles_in(const Tensor& x, Guest guest) {
  if (!is_constant(x)) fail(ErrorCode::unsupported, "it computes with doubles that depend on the model's inputs");
  const graph::ValuesPtr values = graph::fold(runtime::Access::node(x));
  std::vector<double> found(values->size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    found[i] = guest == Guest::float64 && x.type() == DataType::int64 ? std::bit_cast<double>(values->get(i))
               : guest == Guest::uint64 ? static_cast<double>(static_cast<std::uint64_t>(values->get(i)))
                                        : values->number(i);
  }
  return found;
}

Tensor bits_of(const Shape& shape, const std::vector<double>& values) {
  return Tensor::constant(shape, {values.data(), values.size(), DataType::int64});
}

Tensor fold_doubles(const BoundNode& node, const Arguments& arguments) {
  const OnDoubles function = function_of_doubles(node.op->name);
  Tensor outline = full({}, 0);
  for (const Tensor& input : arguments.inputs()) outline = outline + full(input.shape(), 0);
  const Shape& shape = outline.shape();
  arguments.spend(shape.elements() * std::ssize(node.inputs));
  const auto operand = [&](std::size_t i) {
    return doubles_in(broadcast_to(arguments.inputs()[i], shape), node.guests[i]);
  };
  std::vector<double> result = operand(0);
  const bool is_variadic = node.op->inputs[0].repeats;
  for (std::size_t i = node.inputs.size() > 1 || is_variadic ? 1 : 0; i < node.inputs.size(); ++i)
    std::transform(result.begin(), result.end(), operand(i).begin(), result.begin(), function);
  return node.result == Guest::float64 ? bits_of(shape, result)
                                       : cast_double(bits_of(shape, result), DataType::boolean);
}

Tensor cast_guest(const Tensor& x, Guest from, DataType type, Guest to) {
  if (to == Guest::float64) {
    if (is_constant(x)) return bits_of(x.shape(), doubles_in(x, from));
    if (is_floating(x.type()) || size_of(x.type()) < 4 || from == Guest::uint16) return cast(x, DataType::float32);
    fail(ErrorCode::unsupported, "it makes doubles of wide integers that depend on the model's inputs");
  }
  if (to != Guest::none) {
    Tensor whole = from == Guest::float64 ? cast_double(x, DataType::int64) : cast(x, DataType::int64);
    if (to == Guest::uint64 && is_floating(x.type())) {
      const Tensor real = as_real(x);
      whole = where(real >= 0x1p63, cast(real - 0x1p64, DataType::int64), whole);
    }
    return as_guest(whole, to);
  }
  if (from == Guest::float64) return cast_double(x, type);
  if (from != Guest::uint64 || !is_floating(type)) return cast(x, type);
  // Halved with its last bit kept, so that it rounds once.
  const Tensor one = full({}, 1, DataType::int64);
  return cast(where(x < 0, as_real(model::bit_or(model::shift_right(x, one), model::bit_and(x, one))) * 2, as_real(x)),
              type);
}

Guest guest_named_by(const BoundNode& node, std::string_view attribute) {
  const auto found = node.attributes.find(attribute);
  if (found == node.attributes.end()) return Guest::none;
  if (const auto* tensor = std::get_if<TensorProto>(&found->second->value)) return tensor->type.guest();
  const auto* numbers = std::get_if<Sizes>(&found->second->value);
  return numbers && numbers->size() == 1 ? ElementType{numbers->front()}.guest() : Guest::none;
}

}  // namespace

Tensor as_guest(const Tensor& x, Guest guest) {
  const Tensor held = cast(x, guest == Guest::uint16 ? DataType::int32 : DataType::int64);
  return guest == Guest::uint64
             ? held
             : model::bit_and(held, full({}, guest == Guest::uint16 ? UINT16_MAX : UINT32_MAX, held.type()));
}

Tensor cast_double(const Tensor& x, DataType type) {
  if (x.type() != DataType::int64) return cast(x, type);
  const std::vector<double> values = doubles_in(x, Guest::float64);
  if (is_floating(type))
    return cast(Tensor::constant(x.shape(), std::vector<float>(values.begin(), values.end())), type);
  Sizes whole;
  for (const double value : values) {
    whole.push_back(type == DataType::boolean ? static_cast<std::int64_t>(value != 0)
                    : std::isnan(value)       ? 0
                    : value >= 0x1p63         ? INT64_MAX
                                              : static_cast<std::int64_t>(std::max(value, -0x1p63)));
  }
  return cast(Tensor::constant(x.shape(), whole), type);
}

Guest guest_result_of(const BoundNode& node) {
  const std::string_view name = node.op->name;
  for (const AttributeRule& rule : node.op->attributes) {
    const bool is_the_results =
        rule.names_type ? rule.name != "stash_type" && rule.name != "precision" && rule.name != "softmax_precision"
                        : name.starts_with("Constant") && rule.name.ends_with("value");
    if (is_the_results && node.attributes.count(rule.name) != 0) return guest_named_by(node, rule.name);
  }
  const std::size_t like = name == "QuantizeLinear" ? 2 : name == "Where" || name == "CastLike" ? 1 : 0;
  return like < node.guests.size() && !is_among(kRetyping, name) ? node.guests[like] : Guest::none;
}

void check_guests(const BoundNode& node, bool varies, model::Refusals& refusals) {
  const std::string_view name = node.op->name;
  std::vector<Guest> guests = node.guests;
  guests.push_back(node.result);
  const auto has = [&](Guest guest) { return std::count(guests.begin(), guests.end(), guest) != 0; };
  if (is_among(kMoving, name)) return;
  if (has(Guest::float64)) {
    if (varies || !function_of_doubles(name))
      refusals.note("type float64 (double), in what is neither folded nor only moved and cast", node.label);
    return;
  }
  if (is_among(kWrapping, name) || is_among(kOrdering, name)) return;
  if (has(Guest::uint64)) refusals.note(text("type uint64 in {}", name), node.label);
  if (!is_among(kByValue, name) && (has(Guest::uint16) || has(Guest::uint32)))
    refusals.note(text("types uint16 and uint32 in {}", name), node.label);
}

Results import_with_guests(const BoundNode& node, Items& inputs, model::Scope& scope) {
  const std::string_view name = node.op->name;
  const auto guest_of = [&](std::size_t i) { return i < node.guests.size() ? node.guests[i] : Guest::none; };
  if (is_cast(name)) {
    const Arguments arguments(node, inputs, scope);
    arguments.spend(is_constant(arguments.x()) ? arguments.shape().elements() : 0);
    return cast_guest(arguments.x(), guest_of(0), name == "Cast" ? arguments.type("to") : arguments.inputs()[1].type(),
                      node.result);
  }
  const bool has_doubles = std::count(node.guests.begin(), node.guests.end(), Guest::float64) != 0;
  if (has_doubles && !is_among(kMoving, name)) return fold_doubles(node, {node, inputs, scope});

  const bool moves_data = std::any_of(inputs.begin(), inputs.end(),
                                      [](const Item& input) { return input.tensor && !is_constant(input.tensor); });
  // With its top bit turned over, a uint64 is in the order of an int64.
  const bool turns = is_among(kOrdering, name);
  Items changed = inputs;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    Tensor& x = changed[i].tensor;
    if (guest_of(i) == Guest::float64 && moves_data) x = cast_double(x, DataType::float32);
    if (guest_of(i) == Guest::uint64 && turns) x = x + INT64_MIN;
    if (guest_of(i) == Guest::uint16 && name == "BitCast") x = cast(x, DataType::int16);
    if (guest_of(i) == Guest::uint32 && name == "BitCast") x = cast(x, DataType::int32);
  }
  Results results = node.op->import(Arguments(node, changed, scope));
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i].rows = changed[i].rows;
  if (node.result == Guest::none || is_among(kMoving, name)) return results;
  Tensor& result = results.items[0].tensor;
  result = turns && node.result == Guest::uint64 ? result + INT64_MIN : as_guest(result, node.result);
  return results;
}

}  // namespace gltensor::onnx
