#include "onnx/arguments.h"

#include <algorithm>

#include "model/loop.h"

namespace gltensor::onnx {
namespace {

// More than any list of sizes has, and few enough to stand in a message.
constexpr std::int64_t kLongestList = 65536;

template <class T>
std::vector<T> with_count(std::string_view name, std::vector<T> values, std::size_t count, std::optional<T> fallback) {
  if (values.empty() && fallback) values.assign(count, *fallback);
  if (values.size() == count) return values;
  if (values.empty()) fail(ErrorCode::bad_file, "it lacks its {}", name);
  fail(ErrorCode::bad_file, "its {} has {} values, but must have {}", name, values.size(), count);
}

int axis_from_zero(std::int64_t axis, const Shape& shape) {
  if (axis < -shape.rank() || axis >= shape.rank()) {
    fail(ErrorCode::shape_mismatch, "there is no axis {} in {}", axis, shape);
  }
  return static_cast<int>(axis < 0 ? axis + shape.rank() : axis);
}

}  // namespace

Arguments::Arguments(const BoundNode& node, Items& items, model::Scope& scope)
    : node_(node), items_(items), scope_(scope) {
  for (std::size_t i = 0; i < node.inputs.size(); ++i) inputs_.push_back(items[i].tensor);
}

std::size_t Arguments::outputs() const {
  std::size_t count = node_.outputs.size();
  while (count > 0 && node_.outputs[count - 1] == model::kOmitted) --count;
  return count;
}

Tensor Arguments::input(std::string_view name) const {
  for (std::size_t i = 0; i < std::min(inputs_.size(), node_.op->inputs.size()); ++i) {
    if (node_.op->inputs[i].name == name) return inputs_[i];
  }
  return {};
}

const AttributeProto::Value* Arguments::attribute(std::string_view name) const {
  const auto found = node_.attributes.find(name);
  return found == node_.attributes.end() ? nullptr : &found->second->value;
}

Tensor Arguments::tensor(std::string_view name) const {
  const AttributeProto::Value* value = attribute(name);
  if (!value) return input(name);
  const auto* held = std::get_if<TensorProto>(value);
  if (!held) fail(ErrorCode::bad_file, "its {} is not a tensor", name);
  return held->values;
}

Operand Arguments::operand(std::string_view name) const {
  if (const Tensor given = input(name)) return given;
  return number(name);
}

template <class T>
std::vector<T> Arguments::list(std::string_view name) const {
  constexpr bool kTakesFloats = std::is_floating_point_v<T>;
  const auto refuse = [&] {
    fail(ErrorCode::bad_file, "its {} must be {}", name, kTakesFloats ? "numbers" : "integers");
  };
  std::vector<T> values;
  if (const Tensor given = input(name)) {
    if (given.shape().elements() > kLongestList) {
      fail(ErrorCode::limit_exceeded, "its {} is {}; the limit is {} values", name, given.shape(), kLongestList);
    }
    if (given.shape().elements() == 0) return values;
    const bool floating = is_floating(given.type());
    if (floating && !kTakesFloats) refuse();
    const graph::ValuesPtr host = model::known(given);
    for (std::size_t i = 0; i < host->size(); ++i) {
      values.push_back(floating ? static_cast<T>(host->number(i)) : static_cast<T>(host->get(i)));
    }
  } else if (const AttributeProto::Value* value = attribute(name)) {
    const auto* whole = std::get_if<std::vector<std::int64_t>>(value);
    const auto* real = std::get_if<std::vector<float>>(value);
    if (!whole && !(real && kTakesFloats)) refuse();
    // Each call of a function reads its nodes' lists again.
    spend(whole ? std::ssize(*whole) : std::ssize(*real));
    whole ? values.assign(whole->begin(), whole->end()) : values.assign(real->begin(), real->end());
  }
  return values;
}

Sizes Arguments::integers(std::string_view name) const { return list<std::int64_t>(name); }
std::vector<double> Arguments::numbers(std::string_view name) const { return list<double>(name); }

Sizes Arguments::integers(std::string_view name, std::size_t count, std::optional<std::int64_t> fallback) const {
  return with_count(name, integers(name), count, fallback);
}

std::int64_t Arguments::integer(std::string_view name, std::optional<std::int64_t> fallback) const {
  return integers(name, 1, fallback)[0];
}

float Arguments::number(std::string_view name, std::optional<float> fallback) const {
  return with_count(name, list<float>(name), 1, fallback)[0];
}

int Arguments::small(std::string_view name, std::optional<std::int64_t> fallback) const {
  const std::int64_t value = integer(name, fallback);
  if (value != static_cast<int>(value))
    fail(ErrorCode::limit_exceeded, "its {} is {}, which is too large", name, value);
  return static_cast<int>(value);
}

int Arguments::axis(std::optional<std::int64_t> fallback) const {
  return axis_from_zero(integer("axis", fallback), shape());
}

std::vector<int> Arguments::axes(int count) const {
  Sizes given = integers("axes");
  if (given.empty()) given = axis_range(0, count);
  std::vector<int> found;
  for (const std::int64_t entry : given) {
    const int axis = axis_from_zero(entry, shape());
    if (std::count(found.begin(), found.end(), axis) != 0) fail(ErrorCode::bad_file, "axis {} is listed twice", axis);
    found.push_back(axis);
  }
  return found;
}

DataType Arguments::type(std::string_view name, std::optional<DataType> fallback) const {
  const std::optional<DataType> named = ElementType{integer(name, 0)}.supported();
  if (named) return *named;
  if (!fallback) fail(ErrorCode::bad_file, "it lacks its {}", name);
  return *fallback;
}

std::string_view Arguments::word(std::string_view name) const {
  const auto* word = std::get_if<std::string>(attribute(name));
  if (!word) fail(ErrorCode::bad_file, "it lacks its {}", name);
  return *word;
}

std::vector<std::string> Arguments::words(std::string_view name) const {
  const auto* words = std::get_if<std::vector<std::string>>(attribute(name));
  return words ? *words : std::vector<std::string>();
}

Tensor Arguments::take_count(std::size_t input, int axis) const {
  std::optional<model::Rows>& rows = items_[input].rows;
  return rows && rows->axis == axis ? std::exchange(rows, std::nullopt).value_or(model::Rows()).count : Tensor();
}

const Body& Arguments::body(std::string_view name) const {
  const auto found = node_.bodies.find(name);
  if (found == node_.bodies.end()) fail(ErrorCode::bad_file, "it lacks its {}", name);
  return found->second;
}

Items Arguments::call(const Body& body, Items inputs) const {
  if (inputs.size() != body.own_inputs)
    fail(ErrorCode::bad_file, "its graph has {} inputs, but must have {}", body.own_inputs, inputs.size());
  pass_as_data(scope_, *body.network, inputs);
  const auto captures =
      std::span(items_).subspan(inputs_.size() + body.first_capture, body.network->inputs.size() - body.own_inputs);
  inputs.insert(inputs.end(), captures.begin(), captures.end());
  return scope_.call(*body.network, std::move(inputs));
}

std::string_view Arguments::mode(std::string_view name) const {
  const AttributeProto::Value* value = attribute(name);
  const auto* word = std::get_if<std::string>(value);
  if (value && !word) fail(ErrorCode::bad_file, "its {} is not a string", name);
  // CNTK writes an empty string for a default.
  return word && !word->empty() ? std::string_view(*word) : node_.op->attribute(name)->modes.at(0);
}

}  // namespace gltensor::onnx
