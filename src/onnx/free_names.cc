#include "onnx/free_names.h"

namespace gltensor::onnx {

std::set<std::string_view> free_names(const GraphProto& graph, Allowance& entries) {
  std::set<std::string_view> names;
  for (const ValueInfoProto& output : graph.outputs) names.insert(output.name);
  for (const NodeProto& node : graph.nodes) {
    entries.spend(std::ssize(node.inputs) + std::ssize(node.outputs) + std::ssize(node.attributes));
    names.insert(node.inputs.begin(), node.inputs.end());
    for (const auto& [name, attribute] : node.attributes) {
      if (const auto* inner = std::get_if<std::shared_ptr<const GraphProto>>(&attribute->value))
        names.merge(free_names(**inner, entries));
    }
  }
  names.erase("");
  for (const ValueInfoProto& input : graph.inputs) names.erase(input.name);
  for (const TensorProto& weight : graph.initializers) names.erase(weight.name);
  for (const NodeProto& node : graph.nodes) {
    for (const std::string& output : node.outputs) names.erase(output);
  }
  return names;
}

}  // namespace gltensor::onnx
