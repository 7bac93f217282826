#include "onnx/refusals.h"

#include <algorithm>

#include "core/format.h"

namespace gltensor::onnx {

void Refusals::note(const std::string& what, const std::string& where) {
  std::vector<std::string>& places = places_[what];
  if (places.empty() || places.back() != where) places.push_back(where);
}

void Refusals::check_type(ElementType type, const std::string& where) {
  if (!type.supported()) note(text("type {}", type), where);
}

void Refusals::check_port(const ValueInfoProto& port, const std::string& where) {
  if (port.kind == "tensor") return check_type(port.type, where);
  note(port.kind.empty() ? "values with no declared type" : text("values of kind {}", port.kind), where);
}

void Refusals::check_step(const Step& step, const OperatorId& id) {
  if (!step.op) {
    const std::string domain = id.domain.empty() ? "" : " of domain " + in_quotes(id.domain);
    return note(text("operator {}{}", in_quotes(id.name), domain), step.label);
  }
  // An earlier opset will do where the operator has not changed since.
  if (id.domain.empty() && (step.opset > kLastOpset || step.opset < std::min(step.op->since, kFirstOpset))) {
    return note(text("opset {}, as the opsets are {} to {}", step.opset, kFirstOpset, kLastOpset), step.label);
  }
  for (const auto& [name, attribute] : step.attributes) check_attribute(step, name, attribute->value);
}

void Refusals::check_attribute(const Step& step, const std::string& name, const AttributeProto::Value& value) {
  // ONNX leaves names that start like this to tools.
  if (name.starts_with("__")) return;
  const AttributeRule* rule = step.op->attribute(name);
  if (!rule) return note(text("attribute {} of {}", in_quotes(name), step.op->name), step.label);
  if (const auto* tensor = std::get_if<TensorProto>(&value)) check_type(tensor->type, step.label);
  const auto* numbers = std::get_if<std::vector<std::int64_t>>(&value);
  if (rule->names_type && numbers && numbers->size() == 1 && numbers->front() != 0) {
    check_type({numbers->front()}, step.label);
  }
  const auto* mode = std::get_if<std::string>(&value);
  if (mode && !mode->empty() && std::count(rule->modes.begin(), rule->modes.end(), *mode) == 0) {
    note(text("{} {} of {}", name, in_quotes(*mode), step.op->name), step.label);
  }
}

void Refusals::raise() const {
  if (places_.empty()) return;
  std::string list;
  for (const auto& [what, places] : places_) list += text("\n  {}: {}", what, join(places));
  fail(ErrorCode::unsupported, "the model has what gltensor does not support:{}", list);
}

}  // namespace gltensor::onnx
