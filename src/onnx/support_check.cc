#include "onnx/support_check.h"

#include <algorithm>

#include "core/format.h"

namespace gltensor::onnx {

void SupportCheck::check_type(ElementType type, const std::string& where) {
  if (!type.supported()) note(text("type {}", type), where);
}

void SupportCheck::check_port(const ValueInfoProto& port, const std::string& where) {
  if (port.kind == "tensor") return check_type(port.type, where);
  note(port.kind.empty() ? "values with no declared type" : text("values of kind {}", port.kind), where);
}

void SupportCheck::check_node(const BoundNode& node, const OperatorId& id) {
  if (!node.op) {
    const std::string domain = id.domain.empty() ? "" : " of domain " + in_quotes(id.domain);
    return note(text("operator {}{}", in_quotes(id.name), domain), node.label);
  }
  // An earlier opset will do where the operator has not changed since.
  if (id.domain.empty() && (node.opset > kLastOpset || node.opset < std::min(node.op->since, kFirstOpset))) {
    return note(text("opset {}, as the opsets are {} to {}", node.opset, kFirstOpset, kLastOpset), node.label);
  }
  for (const auto& [name, attribute] : node.attributes) check_attribute(node, name, attribute->value);
}

void SupportCheck::check_attribute(const BoundNode& node, const std::string& name, const AttributeProto::Value& value) {
  // ONNX leaves names that start like this to tools.
  if (name.starts_with("__")) return;
  const AttributeRule* rule = node.op->attribute(name);
  if (!rule) return note(text("attribute {} of {}", in_quotes(name), node.op->name), node.label);
  if (const auto* tensor = std::get_if<TensorProto>(&value)) check_type(tensor->type, node.label);
  const auto* numbers = std::get_if<std::vector<std::int64_t>>(&value);
  if (rule->names_type && numbers && numbers->size() == 1 && numbers->front() != 0) {
    check_type({numbers->front()}, node.label);
  }
  const auto check_mode = [&](const std::string& mode) {
    if (!mode.empty() && std::count(rule->modes.begin(), rule->modes.end(), mode) == 0)
      note(text("{} {} of {}", name, in_quotes(mode), node.op->name), node.label);
  };
  if (const auto* mode = std::get_if<std::string>(&value); mode && name != "equation") check_mode(*mode);
  if (const auto* modes = std::get_if<std::vector<std::string>>(&value))
    std::for_each(modes->begin(), modes->end(), check_mode);
}

}  // namespace gltensor::onnx
