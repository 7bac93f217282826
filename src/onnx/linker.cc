#include "onnx/linker.h"

#include <algorithm>
#include <unordered_map>

#include "core/format.h"
#include "core/integers.h"
#include "onnx/arguments.h"
#include "onnx/support_check.h"

namespace gltensor::onnx {
namespace {

using model::Allowance;
using model::kOmitted;
using model::Limits;
using model::Network;
using model::ValueId;

/// As `Conv "stem"`. Many exporters name only a node's outputs.
std::string label_of(const NodeProto& node) {
  const std::string type = escaped(node.id.name);
  if (!node.name.empty() || node.outputs.empty()) return text("{} {}", type, in_quotes(node.name));
  return text("{} to {}", type, in_quotes(node.outputs[0]));
}

TensorInfo info_of(const ValueInfoProto& port) {
  return {port.name, port.type.supported().value_or(DataType::float32), port.dimensions};
}

model::Layer layer_of(BoundNode node) {
  const std::string_view name = node.op->name;
  model::Layer layer{node.label, name, {}, node.outputs, {}, name == "QuantizeLinear" || name.starts_with("QLinear")};
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    layer.inputs.push_back({node.inputs[i], node.inputs[i] == kOmitted ? model::Use::data : node.op->input(i)->use});
  }
  while (!layer.outputs.empty() && layer.outputs.back() == kOmitted) layer.outputs.pop_back();
  layer.lower = [node = std::move(node)](std::vector<Tensor> inputs, Allowance& folding) {
    return node.op->import(Arguments(node, std::move(inputs), folding)).tensors;
  };
  return layer;
}

class Linker {
 public:
  Linker(const ModelProto& model, const Limits& limits)
      : model_(model),
        network_{{model.producer, model.opsets.count("") != 0 ? model.opsets.at("") : 0, model.weight_count}, limits},
        nodes_(limits.nodes, "nodes, with its functions expanded"),
        entries_(limits.entries, "names and attributes, with its functions expanded") {}

  Network run() {
    Scope scope{model_.opsets};
    add_inputs_and_weights(scope);
    for (const NodeProto& node : model_.nodes) add_node(node, scope);
    for (const ValueInfoProto& port : model_.outputs) {
      const std::string where = "output " + in_quotes(port.name);
      refusals_.check_port(port, where);
      network_.outputs.push_back(info_of(port));
      network_.output_values.push_back(value_named(port.name, scope));
      check_read(network_.output_values.back(), where);
    }
    refusals_.raise();
    if (model_.outputs.empty()) fail(ErrorCode::bad_file, "the model has no outputs");
    check_connections();
    for (BoundNode& bound : bound_) network_.layers.push_back(layer_of(std::move(bound)));
    return std::move(network_);
  }

 private:
  /// The graph, or one call of a function.
  struct Scope {
    const Opsets& opsets;
    std::unordered_map<std::string_view, ValueId> values{};
    const Attributes* given = nullptr;
    const Attributes* defaults = nullptr;
    std::string caller{};  ///< The graph's own node that the call is part of.
    int depth = 0;
  };
  struct Origin {
    std::string_view name;
    bool defined = false;
    std::optional<ElementType> type{};  ///< An input's or a weight's.
  };

  /// A long name costs more each time that a function is expanded.
  void count_name(std::string_view name) { entries_.spend(1 + std::ssize(name) / 64); }

  ValueId value_named(std::string_view name, Scope& scope) {
    count_name(name);
    if (name.empty()) return kOmitted;
    const auto [entry, is_new] = scope.values.try_emplace(name, count_of(origins_));
    if (is_new) {
      origins_.push_back({name});
      network_.values.emplace_back();
    }
    return entry->second;
  }

  ValueId define(std::string_view name, Scope& scope, std::optional<ElementType> type = {}) {
    const ValueId id = value_named(name, scope);
    if (id == kOmitted) return id;
    if (origins_[id].defined) fail(ErrorCode::bad_file, "{} is given a value twice", in_quotes(name));
    origins_[id] = {name, true, type};
    return id;
  }

  void check_read(ValueId id, const std::string& reader) {
    if (id == kOmitted) return;
    if (const std::optional<ElementType>& type = origins_[id].type) refusals_.check_type(*type, reader);
  }

  void add_inputs_and_weights(Scope& scope) {
    // Exporters may write a shared weight once for each use. ONNX Runtime takes the last.
    std::map<std::string_view, const TensorProto*> weights;
    for (const TensorProto& weight : model_.initializers) weights[weight.name] = &weight;
    for (const ValueInfoProto& port : model_.inputs) {
      if (weights.count(port.name) != 0) continue;
      if (port.name.empty()) fail(ErrorCode::bad_file, "an input has no name");
      refusals_.check_port(port, "input " + in_quotes(port.name));
      define(port.name, scope, port.kind == "tensor" ? std::optional(port.type) : std::nullopt);
      network_.inputs.push_back(info_of(port));
    }
    for (const auto& [name, weight] : weights) {
      if (const ValueId id = define(name, scope, weight->type); id != kOmitted)
        network_.values[id].weight = weight->values;
    }
  }

  /// A node's attributes, with each reference replaced by the caller's value, or dropped if there is none.
  Attributes attributes_of(const NodeProto& node, const Scope& scope) {
    Attributes resolved;
    for (const auto& [name, attribute] : node.attributes) {
      count_name(name);
      count_name(attribute->reference);
      if (attribute->reference.empty()) {
        resolved.emplace(name, attribute);
        continue;
      }
      if (!scope.given) fail(ErrorCode::bad_file, "{} refers to an attribute outside any function", label_of(node));
      for (const Attributes* source : {scope.given, scope.defaults}) {
        if (const auto found = source->find(attribute->reference); found != source->end()) {
          resolved.emplace(name, found->second);
        }
      }
    }
    return resolved;
  }

  void add_node(const NodeProto& node, Scope& scope) {
    nodes_.spend();
    for (const std::string* name : {&node.id.domain, &node.id.name, &node.id.overload}) count_name(*name);
    BoundNode bound{.label = label_of(node) + (scope.caller.empty() ? "" : " in " + scope.caller),
                    .attributes = attributes_of(node, scope)};
    for (const std::string& name : node.inputs)
      check_read(bound.inputs.emplace_back(value_named(name, scope)), bound.label);
    for (const std::string& name : node.outputs) bound.outputs.push_back(define(name, scope));
    if (const auto function = model_.functions.find(node.id); function != model_.functions.end()) {
      return expand(bound, function->second, scope);
    }
    for (const Opsets* opsets : {&model_.opsets, &scope.opsets}) {
      if (const auto found = opsets->find(node.id.domain); found != opsets->end()) bound.opset = found->second;
    }
    bound.op = find_operator(node.id.domain, node.id.name, bound.opset);
    refusals_.check_node(bound, node.id);
    bound_.push_back(std::move(bound));
  }

  void expand(const BoundNode& call, const FunctionProto& function, const Scope& outer) {
    if (outer.depth == network_.limits.nesting) {
      fail(ErrorCode::limit_exceeded, "{}: a function calls itself, or functions nest past the limit of {}", call.label,
           network_.limits.nesting);
    }
    if (call.inputs.size() > function.inputs.size() || call.outputs.size() > function.outputs.size()) {
      fail(ErrorCode::bad_file, "{} has more inputs or outputs than its function", call.label);
    }
    Scope scope{
        function.opsets, {}, &call.attributes, &function.defaults, outer.caller.empty() ? call.label : outer.caller,
        outer.depth + 1};
    for (std::size_t i = 0; i < function.inputs.size(); ++i) {
      count_name(function.inputs[i]);
      scope.values[function.inputs[i]] = i < call.inputs.size() ? call.inputs[i] : kOmitted;
    }
    for (const NodeProto& node : function.nodes) add_node(node, scope);
    // Through Identity, since a result may be one of the inputs, or be given twice.
    for (std::size_t i = 0; i < call.outputs.size(); ++i) {
      nodes_.spend();
      if (call.outputs[i] == kOmitted) continue;
      bound_.push_back({call.label,
                        find_operator("", "Identity", kLastOpset),
                        kLastOpset,
                        {value_named(function.outputs[i], scope)},
                        {call.outputs[i]}});
    }
  }

  void require_defined(ValueId id, const std::string& reader) const {
    if (id != kOmitted && origins_[id].defined) return;
    fail(ErrorCode::bad_file, "{} needs {}, which is missing: no input, weight or node has that name", reader,
         in_quotes(id == kOmitted ? "" : origins_[id].name));
  }

  void check_connections() const {
    for (const BoundNode& bound : bound_) {
      for (std::size_t i = 0; i < std::max(bound.inputs.size(), bound.op->inputs.size()); ++i) {
        const InputRule* rule = bound.op->input(i);
        const bool omitted = i >= bound.inputs.size() || bound.inputs[i] == kOmitted;
        if (omitted && rule && !rule->optional)
          fail(ErrorCode::bad_file, "{} lacks its input {}", bound.label, rule->name);
        if (omitted) continue;
        if (!rule) fail(ErrorCode::bad_file, "{} has {} inputs, which is too many", bound.label, bound.inputs.size());
        require_defined(bound.inputs[i], bound.label);
      }
    }
    for (const ValueId id : network_.output_values) require_defined(id, "an output");
  }

  const ModelProto& model_;
  Network network_;
  std::vector<Origin> origins_;
  std::vector<BoundNode> bound_;
  SupportCheck refusals_;
  Allowance nodes_;
  Allowance entries_;
};

}  // namespace

Network link(const ModelProto& proto, const Limits& limits) { return Linker(proto, limits).run(); }

}  // namespace gltensor::onnx
