#include "model/recording.h"

#include <algorithm>
#include <unordered_map>

#include "core/integers.h"
#include "graph/fold.h"
#include "model/bounded_sizes.h"
#include "model/rows.h"
#include "runtime/access.h"

namespace gltensor::model {
namespace {

/// Notes the layer in each node that it has made.
void label_nodes(graph::LayerMark layer, Items inputs, Items results) {
  std::unordered_set<const graph::Node*> earlier;
  for (Item& input : inputs) {
    // An operator may look through a reshape.
    input.for_each_tensor([&](const Tensor& x) {
      earlier.insert({runtime::Access::node(x).get(), without_reshape(runtime::Access::node(x)).get()});
    });
  }
  std::vector<graph::NodePtr> pending;
  for (Item& result : results)
    result.for_each_tensor([&](const Tensor& x) { pending.push_back(runtime::Access::node(x)); });
  const auto label = std::make_shared<const graph::LayerMark>(std::move(layer));
  while (!pending.empty()) {
    const graph::NodePtr node = std::move(pending.back());
    pending.pop_back();
    if (node->is_constant() || node->layer || earlier.count(node.get()) != 0) continue;
    node->layer = label;
    pending.insert(pending.end(), node->inputs.begin(), node->inputs.end());
  }
}

/// The last of some nodes, each of which follows its inputs, with all of them as that device's work.
graph::NodePtr moved_to_gpu(const std::vector<graph::NodePtr>& nodes, const std::shared_ptr<gl::Device>& device) {
  std::unordered_map<graph::NodePtr, graph::NodePtr> moved;
  for (const graph::NodePtr& node : nodes) {
    std::vector<graph::NodePtr> inputs = node->inputs;
    for (graph::NodePtr& input : inputs) input = moved.try_emplace(input, input).first->second;
    const std::shared_ptr<graph::Node> copy = node->with_inputs(std::move(inputs));
    copy->move_to(device);
    moved[node] = copy;
  }
  return moved[nodes.back()];
}

[[noreturn]] void refuse_undecided(const std::string& subject) {
  fail(ErrorCode::unbound, "{}: data decides a shape or a branch here, so it cannot come from a placeholder", subject);
}

}  // namespace

std::string names_of(const std::vector<TensorInfo>& ports) {
  std::vector<std::string> names;
  names.reserve(ports.size());
  for (const TensorInfo& port : ports) names.push_back(in_quotes(port.name));
  return join(names);
}

void check_inputs(const Network& network, const std::vector<Tensor>& inputs) {
  if (inputs.size() != network.inputs.size()) {
    fail(ErrorCode::invalid_argument, "the model's inputs are [{}], but {} were given", names_of(network.inputs),
         inputs.size());
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const TensorInfo& info = network.inputs[i];
    const Shape& shape = inputs[i].shape();
    const auto allows = [](const Dimension& dimension, std::int64_t size) {
      return dimension.size.value_or(size) == size;
    };
    const bool fits = !info.dimensions ||
                      std::equal(info.dimensions->begin(), info.dimensions->end(), shape.begin(), shape.end(), allows);
    if (fits && inputs[i].type() == info.type) continue;
    fail(fits ? ErrorCode::type_mismatch : ErrorCode::shape_mismatch,
         "input {} has the wrong {}: the model takes {}, but was given {} {}", in_quotes(info.name),
         fits ? "type" : "shape", info, inputs[i].type(), shape);
  }
}

Items inputs_of(const Layer& layer, const Items& values) {
  Items inputs;
  inputs.reserve(layer.inputs.size());
  for (const Layer::Input& input : layer.inputs)
    inputs.push_back(input.value == kOmitted ? Item() : values[input.value]);
  return inputs;
}

void store_results(const Network& network, std::size_t layer, Items results, Items& values) {
  const std::vector<ValueId>& outputs = network.layers[layer].outputs;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] == kOmitted) continue;
    if (i >= results.size())
      fail(ErrorCode::bad_file, "it has {} outputs, but the operator gives {}", outputs.size(), results.size());
    values[outputs[i]] = std::move(results[i]);
  }
  for (const Layer::Input& input : network.layers[layer].inputs) {
    if (input.value != kOmitted && network.values[input.value].last_layer == layer) values[input.value] = {};
  }
}

void check_output(const TensorInfo& info, const Item& output) {
  if (!output.many_axes.empty()) {
    fail(ErrorCode::limit_exceeded, "output {} has {} axes; the limit is {}", in_quotes(info.name),
         output.many_axes.size(), Shape::kMaxRank);
  }
  if (!output.tensor) fail(ErrorCode::bad_file, "output {} is no tensor", in_quotes(info.name));
  if (output.tensor.type() == info.type) return;
  fail(ErrorCode::bad_file, "output {} is declared as {}, but is {}", in_quotes(info.name), info.type,
       output.tensor.type());
}

Recording::Recording(const Network& network, const std::vector<Tensor>& inputs, LayerSet in_fp32)
    : Recording(network, (check_inputs(network, inputs), Items(inputs.begin(), inputs.end())), 0, std::move(in_fp32)) {}

Recording::Recording(const Network& network, Items values, std::size_t next, LayerSet in_fp32)
    : network_(network),
      values_(std::move(values)),
      in_fp32_(std::move(in_fp32)),
      next_(next),
      budget_(std::make_shared<Budget>(Budget{{network.limits.folding + Limits::kFoldsPerWeight * network.info.weights,
                                               "values that constant folding may compute"},
                                              {network.limits.nodes, "layers, with its loops written out"}})) {
  in_fp32_.resize(network.layers.size());
  values_.resize(network.values.size());
  for (std::size_t id = 0; id < values_.size(); ++id) {
    values_[id].for_each_tensor([&](const Tensor& x) {
      if (!runtime::Access::node(x)->is_constant()) gpu_input_ = runtime::Access::node(x);
    });
    if (network.values[id].weight) values_[id] = network.values[id].weight;
  }
}

Items Recording::call(const Network& network, Items inputs) {
  Recording inner(network, std::move(inputs), 0, LayerSet(network.layers.size(), in_fp32_[next_]));
  inner.budget_ = budget_;
  if (!inner.gpu_input_) inner.gpu_input_ = gpu_input_;
  budget_->layers.spend(std::max<std::int64_t>(std::ssize(network.layers), 1));
  while (!inner.done()) inner.step();
  return inner.outputs();
}

void Recording::step() {
  const Layer& layer = network_.layers[next_];
  blame(layer.label, [&] { record(layer); });
  ++next_;
}

const Layer& Recording::advance() {
  const Layer& layer = network_.layers[next_];
  try {
    step();
  } catch (const Undecided&) {
    refuse_undecided(layer.label);
  }
  return layer;
}

bool Recording::advance_while_decided() {
  try {
    while (!done()) step();
  } catch (const Undecided&) {
    return false;
  }
  return true;
}

Items Recording::lower(const Layer& layer, Items inputs) {
  if (std::optional<Items> results = lower_with_bounds(layer, inputs, *this)) return std::move(*results);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    Item& input = inputs[i];
    const Use use = layer.inputs[i].use;
    if (input.rows && (use != Use::data || !varies(input.rows->count))) input = settled(input);
    if (use == Use::host_values && input.tensor && varies(input.tensor)) static_cast<void>(known(input.tensor));
  }
  const auto has_rows = [&] {
    return std::any_of(inputs.begin(), inputs.end(), [](const Item& input) { return input.rows.has_value(); });
  };
  if (layer.controls || !has_rows()) return layer.lower(inputs, *this);
  try {
    Items results = layer.lower(inputs, *this);
    results.resize(std::min(results.size(), layer.outputs.size()));
    if (!has_rows() || pass_rows_on(inputs, results)) return results;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): if the padding is not the cause, it comes again without
  }
  throw Undecided();  // NOLINT(hicpp-exception-baseclass)
}

void Recording::record(const Layer& layer) {
  const Items inputs = inputs_of(layer, values_);
  Items results = lower(layer, inputs);
  for (std::size_t i = 0; i < std::min(layer.outputs.size(), results.size()); ++i) {
    Tensor& result = results[i].tensor;
    if (layer.outputs[i] == kOmitted || !result || !runtime::Access::node(result)->is_constant()) continue;
    result = runtime::Access::tensor(assign_constant(runtime::Access::node(result), network_.values[layer.outputs[i]]));
  }
  label_nodes({layer.label, in_fp32_[next_]}, inputs, results);
  store_results(network_, next_, std::move(results), values_);
}

/// Leaves a layer's constant result to the CPU, unless the GPU can have it and it is much work. That is then done once,
/// when a plan is compiled.
graph::NodePtr Recording::assign_constant(const graph::NodePtr& constant, const Value& value) {
  // The interpreter does these in a few hundredths of a second.
  constexpr std::int64_t kQuickSteps = std::int64_t{1} << 22;
  const auto is_earlier = [&](const graph::NodePtr& node) {
    return node->as<graph::Data>() || budget_->counted.count(node) != 0;
  };
  std::int64_t operands = 0;
  const auto new_inputs = [&](const graph::Node& node) {
    std::vector<graph::NodePtr> found;
    for (const graph::NodePtr& input : node.inputs) {
      if (is_earlier(input)) operands += input->shape.elements();
      if (!is_earlier(input)) found.push_back(input);
    }
    return found;
  };
  const std::vector<graph::NodePtr> work =
      is_earlier(constant) ? std::vector<graph::NodePtr>() : graph::sorted({constant}, new_inputs);
  std::int64_t steps = 0;
  for (const graph::NodePtr& node : work) {
    const auto* reduce = node->as<graph::Reduce>();
    steps += node->shape.elements() * (reduce ? product_of(reduce->loops) : 1);
  }
  const bool is_much = steps > kQuickSteps + Limits::kFoldsPerWeight * operands || !folding().allows(steps);
  if (is_much && gpu_input_ && !value.is_on_host && !value.chooses) return moved_to_gpu(work, gpu_input_->device);
  folding().spend(steps);
  budget_->counted.insert(work.begin(), work.end());
  // Its values then stay with it. Otherwise each reader would compute them again, past what was counted.
  if (value.readers > 1) graph::fold(constant);
  return constant;
}

Items Recording::outputs() const {
  Items outputs;
  for (const ValueId id : network_.output_values) outputs.push_back(id == kOmitted ? Item() : values_[id]);
  return outputs;
}

std::vector<Tensor> Recording::finish() {
  while (!done()) advance();
  std::vector<Tensor> tensors;
  for (const Item& output : outputs()) {
    const TensorInfo& info = network_.outputs[tensors.size()];
    check_output(info, output);
    if (output.rows && varies(output.rows->count)) refuse_undecided("output " + in_quotes(info.name));
    tensors.push_back(settled(output));
  }
  return tensors;
}

std::optional<Recorded> record_whole(const Network& network, std::vector<Tensor> placeholders,
                                     std::vector<Tensor> settings, const LayerSet& in_fp32) {
  for (std::size_t i = 0; i < settings.size(); ++i) {
    if (!settings[i]) settings[i] = placeholders[i];
  }
  Recording recording(network, settings, in_fp32);
  if (!recording.advance_while_decided()) return std::nullopt;
  Recorded graph{std::move(placeholders), {}};
  std::vector<Tensor> counts;
  for (const Item& output : recording.outputs()) {
    check_output(network.outputs[graph.outputs.size()], output);
    const bool is_padded = output.rows && varies(output.rows->count);
    if (is_padded) counts.push_back(output.rows->count);
    graph.outputs.push_back(is_padded ? output.tensor : settled(output));
  }
  graph.outputs.insert(graph.outputs.end(), counts.begin(), counts.end());
  return graph;
}

}  // namespace gltensor::model
