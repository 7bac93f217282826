// From a file's subgraphs to networks.
#include <algorithm>
#include <unordered_map>

#include "core/format.h"
#include "core/integers.h"
#include "tflite/fields.h"
#include "tflite/loading.h"
#include "tflite/metadata.h"
#include "tflite/node.h"

namespace gltensor::tflite {
namespace {

using model::kOmitted;
using model::Network;
using model::ValueId;

/// What the linkers of a file's subgraphs share.
struct Contents {
  Contents(std::string_view bytes, const model::Limits& allowed)
      : limits(allowed), file(bytes, entries), root(file.root()), weights(bytes, root, limits) {}

  const model::Limits& limits;
  Allowance entries{limits.entries, "names, options and dimensions"};
  Allowance nodes{limits.nodes, "nodes, with each call of a subgraph expanded"};
  flat::File file;
  Table root;
  WeightReader weights;
  std::vector<Table> codes = root.tables(field::model::operator_codes);
  std::vector<Table> subgraphs = root.tables(field::model::subgraphs);
  model::Refusals refusals{};
  bool has_quantized_weights = false;
  /// The first fault in how nodes are connected, which waits until all that is unsupported is known.
  std::exception_ptr fault{};
};

/// Links one call of a subgraph.
class SubgraphLinker {
 public:
  SubgraphLinker(Contents& contents, double index, int depth)
      : contents_(contents), depth_(depth), network_{{}, contents.limits} {
    if (!(index >= 0 && index < count_of(contents.subgraphs)))
      fail(ErrorCode::bad_file, "there is no subgraph {}", index);
    if (depth == contents.limits.nesting)
      fail(ErrorCode::limit_exceeded, "a subgraph calls itself, or they nest past the limit of {}", depth);
    subgraph_ = contents.subgraphs[static_cast<std::size_t>(index)];
    tensors_ = subgraph_.tables(field::subgraph::tensors);
  }

  Network run() {
    for (const std::int64_t index : subgraph_.list<std::int32_t>(field::subgraph::inputs))
      network_.inputs.push_back(port(define(index), "input"));
    for (const Table& op : subgraph_.tables(field::subgraph::operators)) add_node(op);
    for (const std::int64_t index : subgraph_.list<std::int32_t>(field::subgraph::outputs))
      network_.outputs.push_back(port(network_.output_values.emplace_back(value_of(index)), "output"));
    if (contents_.refusals.has_any() || contents_.fault) return std::move(network_);
    try {
      connect();
    } catch (const Error&) {
      contents_.fault = std::current_exception();
    }
    return std::move(network_);
  }

 private:
  struct Origin {
    Table tensor;
    std::shared_ptr<const Declared> declared;
    bool is_defined = false;
  };
  struct Connected {
    Node node;
    std::vector<ValueId> inputs{};
    std::vector<ValueId> outputs{};
  };

  ValueId value_of(std::int64_t index) {
    if (index < 0 || index >= std::ssize(tensors_)) fail(ErrorCode::bad_file, "there is no tensor {}", index);
    const auto [entry, is_new] = values_.try_emplace(index, count_of(origins_));
    if (is_new) {
      origins_.push_back({tensors_[index], std::make_shared<Declared>(tensors_[index])});
      network_.values.emplace_back();
    }
    return entry->second;
  }

  ValueId define(std::int64_t index) {
    const ValueId id = value_of(index);
    if (std::exchange(origins_[id].is_defined, true))
      fail(ErrorCode::bad_file, "{} is given a value twice", in_quotes(origins_[id].declared->name));
    return id;
  }

  void check_type(const Declared& declared, bool may_be_complex, const std::string& where) {
    if (!declared.unsupported.empty()) contents_.refusals.note(declared.unsupported, where);
    if (declared.is_complex && !may_be_complex) contents_.refusals.note("type complex64", where);
  }

  TensorInfo port(ValueId id, const char* kind) {
    const Declared& declared = *origins_[id].declared;
    check_type(declared, depth_ > 0, text("{} {}", kind, in_quotes(declared.name)));
    return declared.info();
  }

  /// The operator's name, and whether it is a custom one.
  [[nodiscard]] std::pair<std::string, bool> name_of(const Table& op) const {
    const auto index = op.scalar<std::uint32_t>(field::op::code);
    if (index >= contents_.codes.size()) fail(ErrorCode::bad_file, "there is no operator code {}", index);
    const Table& code = contents_.codes[index];
    // Old files have only the first field, and the codes past 126 only fit the second.
    const std::string name = builtin_name(std::max<std::int32_t>(code.scalar<std::uint8_t>(field::code::short_builtin),
                                                                 code.scalar<std::int32_t>(field::code::builtin)));
    return {name == "CUSTOM" ? code.name(field::code::custom) : name, name == "CUSTOM"};
  }

  void add_node(const Table& op) {
    contents_.nodes.spend();
    const auto [name, is_custom] = name_of(op);
    Connected made{{escaped(name), find_operator(name, is_custom)}};
    Node& node = made.node;
    for (const std::int64_t index : op.list<std::int32_t>(field::op::inputs))
      made.inputs.push_back(index == -1 ? kOmitted : value_of(index));
    for (const std::int64_t index : op.list<std::int32_t>(field::op::outputs)) made.outputs.push_back(define(index));
    for (const ValueId id : made.inputs) node.inputs.push_back(id == kOmitted ? nullptr : origins_[id].declared);
    for (const ValueId id : made.outputs) node.outputs.push_back(origins_[id].declared);
    if (!node.outputs.empty()) node.label += " to " + in_quotes(node.outputs[0]->name);
    if (!node.op)
      return contents_.refusals.note(text("{}operator {}", is_custom ? "custom " : "", in_quotes(name)), node.label);
    check_operands(node);
    blame(node.label, [&] { read_options(op, node, contents_.entries, contents_.refusals); });
    for (const OptionRule& rule : node.op->options) {
      if (rule.kind != OptionRule::Kind::subgraph) continue;
      node.networks.push_back(std::make_shared<Network>(
          SubgraphLinker(contents_, node.options.find(rule.name)->second[0], depth_ + 1).run()));
    }
    nodes_.push_back(std::move(made));
  }

  void check_operands(const Node& node) {
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const model::InputRule* rule = node.op->input(i);
      if (!node.inputs[i] || !rule) continue;
      check_type(*node.inputs[i], node.op->moves || rule->takes_any, node.label);
      if (rule->name.starts_with('-'))
        contents_.refusals.note(text("input {} of {}", rule->name.substr(1), node.op->name), node.label);
      contents_.has_quantized_weights |= rule->name.ends_with("weights") && node.inputs[i]->is_quantized();
    }
    for (const auto& output : node.outputs)
      check_type(*output, node.op->moves || node.op->controls || node.op->name == "RFFT2D", node.label);
  }

  /// Reads a value that nothing computes. A recurrent layer's state starts from zeros, and so is left out.
  ValueId supplied(ValueId id, const std::string& reader, bool may_be_state) {
    if (id == kOmitted || origins_[id].is_defined) return id;
    Origin& origin = origins_[id];
    const std::string name = in_quotes(origin.declared->name);
    network_.values[id].weight =
        blame("tensor " + name, [&] { return contents_.weights.read(origin.tensor, *origin.declared); });
    origin.is_defined = static_cast<bool>(network_.values[id].weight);
    if (origin.is_defined) return id;
    if (may_be_state && origin.tensor.scalar<std::uint8_t>(field::tensor::is_variable) != 0) return kOmitted;
    fail(ErrorCode::bad_file, "{} needs {}, which is missing: it has no data, and no node makes it", reader, name);
  }

  void connect() {
    for (auto& [node, inputs, outputs] : nodes_) {
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const model::InputRule* rule = node.op->input(i);
        inputs[i] = supplied(inputs[i], node.label, rule && rule->name.ends_with("state"));
      }
      node.op->check_count(node.label, inputs);
      if (outputs.empty()) fail(ErrorCode::bad_file, "{} has no outputs", node.label);
      network_.layers.push_back(layer_of(std::move(node), inputs, outputs));
    }
    for (const ValueId id : network_.output_values) supplied(id, "an output", false);
    if (depth_ > 0) complete_body(network_);
  }

  Contents& contents_;
  int depth_;
  Network network_;
  Table subgraph_;
  std::vector<Table> tensors_;
  std::unordered_map<std::int64_t, ValueId> values_;
  std::vector<Origin> origins_;
  std::vector<Connected> nodes_;
};

}  // namespace

Network load_network(std::string_view bytes, const model::Limits& limits) {
  constexpr std::uint32_t kVersion = 3;
  Allowance(limits.file_bytes - 1, "bytes").spend(std::ssize(bytes));
  Contents contents(bytes, limits);
  if (const auto version = contents.root.scalar<std::uint32_t>(field::model::version); version != kVersion)
    fail(ErrorCode::unsupported, "its schema has version {}, and not {}", version, kVersion);
  Network network = SubgraphLinker(contents, 0, 0).run();
  contents.refusals.raise();
  if (contents.fault) std::rethrow_exception(contents.fault);
  if (network.outputs.empty()) fail(ErrorCode::bad_file, "the model has no outputs");
  network.info = {.producer = contents.root.name(field::model::description),
                  .weights = contents.weights.count(),
                  .format = ModelFormat::tflite,
                  .has_quantized_weights = contents.has_quantized_weights};
  blame("its metadata", [&] { apply_metadata(bytes, contents.root, contents.weights, contents.entries, network); });
  complete(network);
  return network;
}

}  // namespace gltensor::tflite
