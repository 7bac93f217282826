#include "onnx/linker.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/format.h"
#include "core/integers.h"
#include "onnx/free_names.h"
#include "onnx/guest_types.h"
#include "onnx/support_check.h"

namespace gltensor::onnx {
namespace {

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
  TensorInfo info{port.name, port.type.supported().value_or(DataType::float32), port.dimensions};
  constexpr std::array kGuests{"", "uint16", "uint32", "uint64", "float64"};
  info.declared_type = kGuests[static_cast<std::size_t>(port.type.guest())];
  return info;
}

/// What the linkers of a model's graphs share.
struct Shared {
  const ModelProto& model;
  const Limits& limits;
  SupportCheck refusals{};
  Allowance nodes{limits.nodes, "nodes, with its functions expanded"};
  Allowance entries{limits.entries, "names and attributes, with its functions expanded"};
  /// The first fault of a graph inside a node, which waits until all that is unsupported is known.
  std::exception_ptr fault{};
};

/// Links one graph.
class Linker {
 public:
  explicit Linker(Shared& shared)
      : shared_(shared),
        model_(shared.model),
        network_{{model_.producer, model_.opsets.count("") != 0 ? model_.opsets.at("") : 0, model_.weight_count},
                 shared.limits},
        refusals_(shared.refusals) {}

  Network run() {
    const GraphProto& graph = model_.graph;
    Scope scope{model_.opsets};
    add_inputs(graph, scope, true);
    add_rest(graph, scope);
    for (const ValueInfoProto& port : graph.outputs) refusals_.check_port(port, "output " + in_quotes(port.name));
    refusals_.raise();
    if (shared_.fault) std::rethrow_exception(shared_.fault);
    if (graph.outputs.empty()) fail(ErrorCode::bad_file, "the model has no outputs");
    for (ValueId& id : network_.output_values) {
      if (id != kOmitted && origins_[id].guest == Guest::float64) id = add_cast_to_float(id);
    }
    return finish();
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
    Guest guest = Guest::none;
    bool varies = false;  ///< With the values of the model's inputs.
    bool was_read = false;
  };

  /// A long name costs more each time that a function is expanded.
  void count_name(std::string_view name) { shared_.entries.spend(1 + std::ssize(name) / 64); }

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
    origins_[id] = {name, true, type, type ? type->guest() : Guest::none, false, origins_[id].was_read};
    return id;
  }

  void check_read(ValueId id, const std::string& reader) {
    if (id == kOmitted) return;
    origins_[id].was_read = true;
    if (const std::optional<ElementType>& type = origins_[id].type) refusals_.check_type(*type, reader);
  }

  void add_inputs(const GraphProto& graph, Scope& scope, bool is_the_models) {
    std::unordered_set<std::string_view> weights;
    for (const TensorProto& weight : graph.initializers) weights.insert(weight.name);
    for (const ValueInfoProto& port : graph.inputs) {
      if (weights.count(port.name) != 0) continue;
      if (port.name.empty()) fail(ErrorCode::bad_file, "an input has no name");
      if (is_the_models) refusals_.check_port(port, "input " + in_quotes(port.name));
      const bool has_type = port.kind == "tensor" && (is_the_models || port.type.number != 0);
      origins_[define(port.name, scope, has_type ? std::optional(port.type) : std::nullopt)].varies = true;
      network_.inputs.push_back(info_of(port));
    }
  }

  /// The weights, the nodes and the outputs.
  void add_rest(const GraphProto& graph, Scope& scope) {
    // Exporters may write a shared weight once for each use. ONNX Runtime takes the last.
    std::map<std::string_view, const TensorProto*> weights;
    for (const TensorProto& weight : graph.initializers) weights[weight.name] = &weight;
    for (const auto& [name, weight] : weights) {
      if (const ValueId id = define(name, scope, weight->type); id != kOmitted)
        network_.values[id].weight = weight->values;
    }
    for (const NodeProto& node : graph.nodes) add_node(node, scope);
    for (const ValueInfoProto& port : graph.outputs) {
      network_.outputs.push_back(info_of(port));
      check_read(network_.output_values.emplace_back(value_named(port.name, scope)), "output " + in_quotes(port.name));
    }
  }

  Network finish() {
    check_connections();
    for (BoundNode& bound : bound_) network_.layers.push_back(layer_of(std::move(bound)));
    return std::move(network_);
  }

  ValueId add_cast_to_float(ValueId from) {
    const ValueId to = count_of(origins_);
    origins_.push_back({origins_[from].name, true});
    network_.values.emplace_back();
    const auto type = std::make_shared<AttributeProto>(AttributeProto{std::vector<std::int64_t>{1}, ""});
    bound_.push_back({"output " + in_quotes(origins_[from].name),
                      find_operator("", "Cast", kLastOpset),
                      kLastOpset,
                      {from},
                      {to},
                      {{"to", type}}});
    bound_.back().guests = {Guest::float64};
    return to;
  }

  /// Links a graph of a node's, which then has what that takes from this one among its captures.
  Body add_body(const GraphProto& graph, BoundNode& node, Scope& outer) {
    if (outer.depth == shared_.limits.nesting)
      fail(ErrorCode::limit_exceeded, "{}: its graphs nest too deeply", node.label);
    Linker inner(shared_);
    Scope scope{outer.opsets, {}, outer.given, outer.defaults, outer.caller, outer.depth + 1};
    inner.add_inputs(graph, scope, false);
    Body body{nullptr, inner.network_.inputs.size(), node.captures.size()};
    for (const std::string_view name : free_names(graph, shared_.entries)) {
      const ValueId id = node.captures.emplace_back(value_named(name, outer));
      check_read(id, node.label);
      Origin& captured = inner.origins_[inner.define(name, scope)];
      if (id != kOmitted)
        std::tie(captured.guest, captured.varies) = std::pair(origins_[id].guest, origins_[id].varies);
      inner.network_.inputs.push_back({std::string(name)});
    }
    inner.add_rest(graph, scope);
    for (const ValueId id : inner.network_.output_values) {
      if (id != kOmitted && inner.origins_[id].guest != Guest::none)
        refusals_.note("doubles or unsigned integers that leave a subgraph", node.label);
    }
    if (refusals_.has_any() || shared_.fault) return body;
    try {
      const auto network = std::make_shared<Network>(inner.finish());
      complete_body(*network);
      body.network = network;
    } catch (const Error&) {
      shared_.fault = std::current_exception();
    }
    return body;
  }

  /// Notes what the node's results are, from its inputs.
  void follow_types(BoundNode& node) {
    bool varies = !node.bodies.empty();
    std::vector<Guest> guests;
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const Origin origin = node.inputs[i] == kOmitted ? Origin() : origins_[node.inputs[i]];
      const InputRule* rule = node.op->input(i);
      varies |= origin.varies && rule && rule->use != model::Use::shape_only && rule->use != model::Use::host_values;
      guests.push_back(origin.guest);
    }
    if (std::any_of(guests.begin(), guests.end(), [](Guest guest) { return guest != Guest::none; }))
      node.guests = std::move(guests);
    node.result = guest_result_of(node);
    check_guests(node, varies, refusals_);
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i] == kOmitted) continue;
      Origin& result = origins_[node.outputs[i]];
      result.varies = varies;
      result.guest = i == 0 || node.op->name == "Split" ? node.result : Guest::none;
      if (result.was_read && result.guest != Guest::none)
        refusals_.note("doubles or unsigned integers that are read before they are made", node.label);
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
    shared_.nodes.spend();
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
    for (const auto& [name, attribute] : bound.attributes) {
      if (const auto* graph = std::get_if<std::shared_ptr<const GraphProto>>(&attribute->value))
        bound.bodies.emplace(name, add_body(**graph, bound, scope));
    }
    if (bound.op) follow_types(bound);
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
      shared_.nodes.spend();
      if (call.outputs[i] == kOmitted) continue;
      bound_.push_back({call.label,
                        find_operator("", "Identity", kLastOpset),
                        kLastOpset,
                        {value_named(function.outputs[i], scope)},
                        {call.outputs[i]}});
      follow_types(bound_.back());
    }
  }

  void require_defined(ValueId id, const std::string& reader) const {
    if (id != kOmitted && origins_[id].defined) return;
    fail(ErrorCode::bad_file, "{} needs {}, which is missing: no input, weight or node has that name", reader,
         in_quotes(id == kOmitted ? "" : origins_[id].name));
  }

  void check_connections() const {
    for (const BoundNode& bound : bound_) {
      bound.op->check_count(bound.label, bound.inputs);
      for (const std::vector<ValueId>* list : {&bound.inputs, &bound.captures}) {
        for (const ValueId id : *list) {
          if (id != kOmitted) require_defined(id, bound.label);
        }
      }
    }
    for (const ValueId id : network_.output_values) require_defined(id, "an output");
  }

  Shared& shared_;
  const ModelProto& model_;
  Network network_;
  std::vector<Origin> origins_;
  std::vector<BoundNode> bound_;
  SupportCheck& refusals_;
};

}  // namespace

Network link(const ModelProto& proto, const Limits& limits) {
  Shared shared{proto, limits};
  return Linker(shared).run();
}

}  // namespace gltensor::onnx
