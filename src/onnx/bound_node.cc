#include "onnx/bound_node.h"

#include <algorithm>

#include "onnx/arguments.h"
#include "onnx/guest_types.h"
#include "onnx/many_axes.h"

namespace gltensor::onnx {
namespace {

using model::Use;

/// What a body needs of one of its inputs.
Use use_in(const Body& body, std::size_t input) {
  const model::Value& value = body.network->values[input];
  return value.is_on_host ? Use::host_values : value.chooses ? Use::choice : Use::data;
}

model::Sizing sizing_of(const BoundNode& node) {
  using model::Sizing;
  const std::string_view name = node.op->name;
  if (node.result != Guest::none) return Sizing::none;
  if (name == "Shape") return Sizing::reads;
  if (name == "Concat") return Sizing::joins;
  if (name == "Reshape") return Sizing::applies;
  return name == "Cast" || name == "Gather" || name == "Slice" || name == "Squeeze" || name == "Unsqueeze"
             ? Sizing::moves
             : Sizing::none;
}

Results import(const BoundNode& node, model::Items& inputs, model::Scope& scope) {
  const Arguments arguments(node, inputs, scope);
  bool has_many_axes = false;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const InputRule* rule = node.op->input(i);
    if (!rule || rule->takes_any) continue;
    if (inputs[i].sequence) fail(ErrorCode::bad_file, "its {} is a sequence, and not a tensor", rule->name);
    if (!inputs[i] && !rule->optional) fail(ErrorCode::bad_file, "it lacks its input {}", rule->name);
    has_many_axes |= !inputs[i].many_axes.empty();
  }
  if (has_many_axes || makes_many_axes(arguments)) return import_with_many_axes(arguments);
  return node.guests.empty() && node.result == Guest::none ? node.op->import(arguments)
                                                           : import_with_guests(node, inputs, scope);
}

}  // namespace

model::Layer layer_of(BoundNode node) {
  const std::string_view name = node.op->name;
  model::Layer layer{node.label, name, {}, node.outputs, {}};
  layer.quantizes =
      name == "QuantizeLinear" || name == "QGemm" || name.starts_with("QLinear") || name.starts_with("DynamicQuantize");
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    layer.inputs.push_back({node.inputs[i], node.inputs[i] == model::kOmitted ? Use::data : node.op->input(i)->use});
  }
  for (const model::ValueId id : node.captures) layer.inputs.push_back({id, Use::data});
  for (const auto& [attribute, body] : node.bodies) {
    layer.bodies.push_back(body.network);
    for (std::size_t i = body.own_inputs; i < body.network->inputs.size(); ++i)
      layer.inputs[node.inputs.size() + body.first_capture + i - body.own_inputs].use = use_in(body, i);
  }
  layer.sizing = sizing_of(node);
  layer.controls = node.op->controls;
  while (!layer.outputs.empty() && layer.outputs.back() == model::kOmitted) layer.outputs.pop_back();
  layer.lower = [node = std::move(node)](model::Items& inputs, model::Scope& scope) {
    return import(node, inputs, scope).items;
  };
  return layer;
}

}  // namespace gltensor::onnx
