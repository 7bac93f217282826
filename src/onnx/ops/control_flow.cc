// Branches and loops. They are written out while what they ask is known, and otherwise run a body at a time.
#include <algorithm>

#include "model/loop.h"
#include "onnx/arguments.h"

namespace gltensor::onnx {
namespace {

using model::settled;

/// The results of a loop's rounds, for each of its outputs.
class Rounds {
 public:
  Rounds(const Arguments& node, const Body& body, std::size_t first)
      : guard_(node.scope()), outputs_(body.network->outputs), first_(first) {
    if (outputs_.size() < first)
      fail(ErrorCode::bad_file, "its body has {} outputs, but needs {}", outputs_.size(), first);
    lists_.resize(outputs_.size() - first);
  }

  model::LoopGuard& guard() { return guard_; }

  /// Takes a round's results, and returns those that come before the listed ones.
  Items add(Items results) {
    guard_.note_results(results);
    for (std::size_t i = 0; i < lists_.size(); ++i) lists_[i].push_back(settled(results[first_ + i]));
    results.resize(first_);
    return results;
  }

  [[nodiscard]] std::size_t size() const { return lists_.size(); }
  std::vector<Tensor>& list(std::size_t i) { return lists_[i]; }

  [[nodiscard]] Tensor joined(std::size_t i, int axis) const {
    if (!lists_[i].empty()) return stacked(lists_[i], axis);
    const TensorInfo& declared = outputs_[first_ + i];
    Sizes sizes{0};
    for (const Dimension& dimension : declared.dimensions.value_or(std::vector<Dimension>()))
      sizes.push_back(dimension.size.value_or(0));
    return moved(full(Shape(sizes), 0, declared.type), 0, axis);
  }

 private:
  model::LoopGuard guard_;
  const std::vector<TensorInfo>& outputs_;
  std::size_t first_;
  std::vector<std::vector<Tensor>> lists_;
};

Results import_if(const Arguments& node) {
  return node.scope().branch(
      settled(node.items()[0]), [&] { return node.call(node.body("then_branch"), {}); },
      [&] { return node.call(node.body("else_branch"), {}); });
}

Results import_loop(const Arguments& node) {
  const Body& body = node.body("body");
  const std::span<Item> given = node.items();
  const bool has_condition = node.has("condition");
  Items state{has_condition ? node.tensor("condition") : full({}, 1, DataType::boolean)};
  if (given.size() > 2) state.insert(state.end(), given.begin() + 2, given.end());
  Rounds rounds(node, body, state.size());
  // Most counted loops only hand their condition on, and asking for it would wait for the GPU.
  const std::vector<model::Layer>& layers = body.network->layers;
  const model::ValueId condition = body.network->output_values[0];
  const bool is_handed_on =
      condition == 1 || std::any_of(layers.begin(), layers.end(), [&](const model::Layer& layer) {
        return layer.operation == "Identity" && layer.inputs[0].value == 1 && layer.outputs == std::vector{condition};
      });
  const auto goes_on = [&](std::int64_t round, Items& now) {
    return has_condition && (round == 0 || !is_handed_on) ? settled(now[0]) : Tensor();
  };
  const auto step = [&](const Tensor& round, Items now) {
    now.insert(now.begin(), round);
    return rounds.add(node.call(body, std::move(now)));
  };
  state = rounds.guard().repeat({node.has("count") ? node.tensor("count") : Tensor(), goes_on, step, rounds.size() > 0},
                                std::move(state));
  state.erase(state.begin());
  for (std::size_t i = 0; i < rounds.size(); ++i) state.emplace_back(rounds.joined(i, 0));
  return state;
}

const model::Network& one_element() {
  static const model::Network network = model::network_of(
      "Scan", 2, 1, [](Items& in, model::Scope& /*scope*/) -> Items { return {gather(in[0].tensor, in[1].tensor)}; });
  return network;
}

Results scan(const Arguments& node, Items state, std::vector<Tensor> inputs, const Sizes& axes,
             const Sizes& backwards) {
  const Body& body = node.body("body");
  Rounds rounds(node, body, state.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    inputs[i] = moved(inputs[i], static_cast<int>(axes[i]), 0);
    if (backwards[i] != 0) inputs[i] = flip(inputs[i], 0);
    if (inputs[i].shape()[0] != inputs[0].shape()[0]) fail(ErrorCode::shape_mismatch, "its inputs differ in length");
  }
  for (std::int64_t round = 0; round < inputs[0].shape()[0]; ++round) {
    rounds.guard().begin_round();
    // By an index that is data, so that all the rounds share a plan.
    const Tensor at = node.scope().as_data(Tensor::constant({}, {static_cast<std::int32_t>(round)}));
    for (const Tensor& input : inputs)
      state.emplace_back(node.scope().is_recording() ? element(input, 0, round)
                                                     : node.scope().call(one_element(), {input, at})[0]);
    state = rounds.add(node.call(body, std::move(state)));
  }
  const Sizes output_axes = node.integers("scan_output_axes", rounds.size(), 0);
  const Sizes prepends = node.integers("scan_output_directions", rounds.size(), 0);
  for (std::size_t i = 0; i < rounds.size(); ++i) {
    if (prepends[i] != 0) std::reverse(rounds.list(i).begin(), rounds.list(i).end());
    state.emplace_back(rounds.joined(i, static_cast<int>(output_axes[i])));
  }
  return state;
}

/// The states and the scanned inputs, which are the last of `given`.
std::pair<Items, std::vector<Tensor>> scan_inputs(const Arguments& node, std::span<const Item> given) {
  const std::int64_t scanned = node.integer("num_scan_inputs");
  if (scanned < 1 || scanned > std::ssize(given))
    fail(ErrorCode::bad_file, "it cannot scan {} of {} inputs", scanned, given.size());
  std::vector<Tensor> inputs;
  for (const Item& input : given.last(scanned)) inputs.push_back(settled(input));
  return {Items(given.begin(), given.end() - scanned), inputs};
}

Results import_scan(const Arguments& node) {
  const auto [state, inputs] = scan_inputs(node, node.items());
  return scan(node, state, inputs, node.integers("scan_input_axes", inputs.size(), 0),
              node.integers("scan_input_directions", inputs.size(), 0));
}

/// At first, everything had a batch in front.
Results import_batched_scan(const Arguments& node) {
  if (node.has("sequence_lens")) fail(ErrorCode::unsupported, "its sequence_lens is not supported");
  const auto [state, inputs] = scan_inputs(node, node.items().subspan(1));
  std::vector<std::vector<Tensor>> outputs;
  for (std::int64_t item = 0; item < inputs[0].shape()[0]; ++item) {
    Items own_state;
    std::vector<Tensor> own_inputs;
    for (const Item& value : state) own_state.emplace_back(element(settled(value), 0, item));
    for (const Tensor& input : inputs) own_inputs.push_back(element(input, 0, item));
    const Items results =
        scan(node, own_state, own_inputs, Sizes(inputs.size()), node.integers("directions", inputs.size(), 0)).items;
    outputs.resize(results.size());
    for (std::size_t i = 0; i < results.size(); ++i) outputs[i].push_back(settled(results[i]));
  }
  Items joined;
  for (const std::vector<Tensor>& parts : outputs) joined.emplace_back(stacked(parts, 0));
  return joined;
}

Results import_sequence_map(const Arguments& node) {
  const Body& body = node.body("body");
  const std::optional<std::vector<Tensor>>& first = node.items()[0].sequence;
  if (!first) fail(ErrorCode::bad_file, "its first input is no sequence");
  Rounds rounds(node, body, 0);
  for (std::size_t i = 0; i < first->size(); ++i) {
    Items inputs;
    for (const Item& given : node.items()) {
      if (given.sequence && given.sequence->size() != first->size())
        fail(ErrorCode::shape_mismatch, "its sequences differ in length");
      inputs.push_back(given.sequence ? (*given.sequence)[i] : given);
    }
    rounds.add(node.call(body, std::move(inputs)));
  }
  Items outputs;
  for (std::size_t i = 0; i < rounds.size(); ++i) outputs.push_back(Item::sequence_of(rounds.list(i)));
  return outputs;
}

}  // namespace

Operators control_flow_operators() {
  return {
      Operator("If", 1, "!condition", "then_branch else_branch", import_if).controlling(),
      Operator("Loop", 1, "!count? !condition? @values*?", "body", import_loop).controlling(),
      Operator("Scan", 8, "sequence_lens? values*", "body directions num_scan_inputs", import_batched_scan)
          .controlling(),
      Operator("Scan", 9, "values*",
               "body num_scan_inputs scan_input_axes scan_input_directions scan_output_axes scan_output_directions",
               import_scan)
          .controlling(),
      Operator("SequenceMap", 17, "@sequences*", "body", import_sequence_map).controlling(),
  };
}

}  // namespace gltensor::onnx
