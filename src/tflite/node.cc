#include "tflite/node.h"

#include <algorithm>

#include "tflite/arguments.h"
#include "tflite/fields.h"

namespace gltensor::tflite {
namespace {

std::vector<double> option_in(const Table& table, int field, const OptionRule& rule) {
  switch (rule.kind) {
    case OptionRule::Kind::byte: return {static_cast<double>(table.scalar<std::uint8_t>(field))};
    case OptionRule::Kind::real: return {table.scalar<float>(field)};
    case OptionRule::Kind::list: return table.list<std::int32_t, double>(field);
    default: return {static_cast<double>(table.scalar<std::int32_t>(field, rule.fallback))};
  }
}

std::vector<double> option_in(std::string_view packed, std::size_t position) {
  std::int32_t value = 0;
  if ((position + 1) * sizeof(value) > packed.size()) fail(ErrorCode::bad_file, "its options are too short");
  std::memcpy(&value, packed.data() + position * sizeof(value), sizeof(value));
  return {static_cast<double>(value)};
}

model::Sizing sizing_of(std::string_view name) {
  using model::Sizing;
  if (name == "SHAPE") return Sizing::reads;
  if (name == "PACK") return Sizing::joins;
  if (name == "RESHAPE") return Sizing::applies;
  return name == "CAST" || name == "GATHER" || name == "STRIDED_SLICE" ? Sizing::moves : Sizing::none;
}

Items import_real(const Node& node, Items& inputs, model::Scope& scope) {
  Arguments arguments(node, inputs, scope);
  Items results = node.op->import(arguments).items;
  return node.op->controls ? results : arguments.as_declared(std::move(results));
}

/// A complex tensor is moved as its two parts are.
Items import(const Node& node, Items& inputs, model::Scope& scope) {
  const auto is_complex = [](const Item& input) { return input.sequence.has_value(); };
  if (!node.op->moves || std::none_of(inputs.begin(), inputs.end(), is_complex))
    return import_real(node, inputs, scope);
  Items results(node.outputs.size(), Item::sequence_of({}));
  for (const int part : {0, 1}) {
    Items own;
    for (const Item& input : inputs) own.push_back(input.sequence ? input.sequence->at(part) : input);
    const Items moved = import_real(node, own, scope);
    for (std::size_t i = 0; i < results.size(); ++i) results[i].sequence.value().push_back(moved[i].tensor);
  }
  return results;
}

/// It takes the node's inputs and a sequence, and gives a sequence.
std::shared_ptr<const model::Network> network_for(const Node& node, const Operator::Importer& step) {
  return std::make_shared<model::Network>(
      model::network_of(node.op->name, count_of(node.inputs) + 1, 1, [node, &step](Items& inputs, model::Scope& scope) {
        Arguments arguments(node, inputs, scope);
        std::vector<Tensor> results;
        for (const Item& result : step(arguments).items) results.push_back(keep_fp32(result.tensor));
        return Items{Item::sequence_of(std::move(results))};
      }));
}

}  // namespace

void read_options(const Table& op, Node& node, Allowance& entries, model::Refusals& refusals) {
  const std::vector<OptionRule>& rules = node.op->options;
  const std::string_view custom = op.bytes(field::op::custom_options);
  const Table first = op.table(field::op::options);
  const Table table = first ? first : op.table(field::op::later_options);
  if (node.op->encoding == Encoding::flex_map) node.options = read_flex_map(custom, entries);
  for (const auto& [name, values] : node.options) {
    const auto is_named = [&wanted = name](const OptionRule& rule) { return rule.name == wanted; };
    // The converter keeps its own notes under such names.
    if (name.starts_with('_') || std::any_of(rules.begin(), rules.end(), is_named)) continue;
    refusals.note(text("option {} of {}", in_quotes(name), node.op->name), node.label);
  }
  for (int i = 0; i < count_of(rules); ++i) {
    const OptionRule& rule = rules[i];
    if (rule.name == "_") continue;
    const std::vector<double>& values =
        node.options
            .try_emplace(std::string(rule.name),
                         node.op->encoding == Encoding::packed_ints
                             ? option_in(custom, i)
                             : option_in(node.op->encoding == Encoding::table ? table : Table(), i, rule))
            .first->second;
    if (!rule.modes.empty() && !(values[0] >= 0 && values[0] < count_of(rule.modes)))
      refusals.note(text("{} number {} of {}", rule.name, values[0], node.op->name), node.label);
  }
}

model::Layer layer_of(Node node, const std::vector<model::ValueId>& inputs,
                      const std::vector<model::ValueId>& outputs) {
  model::Layer layer{node.label, node.op->name, {}, outputs, {}};
  for (std::size_t i = 0; i < inputs.size(); ++i)
    layer.inputs.push_back({inputs[i], inputs[i] == model::kOmitted ? model::Use::data : node.op->input(i)->use});
  layer.quantizes = !node.op->moves && !node.op->controls && node.outputs[0]->is_quantized();
  layer.sizing = outputs.size() == 1 ? sizing_of(node.op->name) : model::Sizing::none;
  layer.controls = node.op->controls;
  layer.bodies = node.networks;
  const Node plain = node;
  for (const Operator::Importer& step : node.op->steps) node.networks.push_back(network_for(plain, step));
  layer.lower = [node = std::move(node)](Items& given, model::Scope& scope) { return import(node, given, scope); };
  return layer;
}

}  // namespace gltensor::tflite
