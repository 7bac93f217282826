#include "model/recording.h"

#include <algorithm>
#include <unordered_map>

#include "core/integers.h"
#include "graph/fold.h"
#include "runtime/access.h"

namespace gltensor::model {
namespace {

/// Notes the layer in each node that it has made.
void label_nodes(graph::LayerMark layer, const std::vector<Tensor>& inputs, const std::vector<Tensor>& results) {
  std::unordered_set<const graph::Node*> earlier;
  for (const Tensor& input : inputs) {
    // An operator may look through a reshape.
    if (input)
      earlier.insert({runtime::Access::node(input).get(), without_reshape(runtime::Access::node(input)).get()});
  }
  const auto label = std::make_shared<const graph::LayerMark>(std::move(layer));
  for (std::vector<graph::NodePtr> pending = runtime::Access::nodes(results); !pending.empty();) {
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

Recording::Recording(const Network& network, const std::vector<Tensor>& inputs, LayerSet in_fp32)
    : network_(network),
      values_(inputs),
      in_fp32_(std::move(in_fp32)),
      folding_(network.limits.folding + Limits::kFoldsPerWeight * network.info.weights,
               "values that constant folding may compute") {
  check_inputs(network, inputs);
  in_fp32_.resize(network.layers.size());
  for (const graph::NodePtr& input : runtime::Access::nodes(inputs))
    gpu_input_ = input->is_constant() ? gpu_input_ : input;
  for (std::size_t id = inputs.size(); id < network.values.size(); ++id) values_.push_back(network.values[id].weight);
}

const Layer& Recording::advance() {
  const Layer& layer = network_.layers[next_];
  blame(layer.label, [&] { record(layer); });
  for (const Layer::Input& input : layer.inputs) {
    if (input.value != kOmitted && network_.values[input.value].last_layer == next_) values_[input.value] = {};
  }
  ++next_;
  return layer;
}

void Recording::record(const Layer& layer) {
  std::vector<Tensor> inputs;
  inputs.reserve(layer.inputs.size());
  for (const Layer::Input& input : layer.inputs)
    inputs.push_back(input.value == kOmitted ? Tensor() : values_[input.value]);
  std::vector<Tensor> results = layer.lower(inputs, folding_);
  for (std::size_t i = 0; i < layer.outputs.size(); ++i) {
    const ValueId id = layer.outputs[i];
    if (id == kOmitted) continue;
    if (i >= results.size())
      fail(ErrorCode::bad_file, "it has {} outputs, but the operator gives {}", layer.outputs.size(), results.size());
    if (const graph::NodePtr node = runtime::Access::node(results[i]); node->is_constant())
      results[i] = runtime::Access::tensor(assign_constant(node, network_.values[id]));
    values_[id] = results[i];
  }
  label_nodes({layer.label, in_fp32_[next_]}, inputs, results);
}

/// Leaves a layer's constant result to the CPU, unless the GPU can have it and it is much work. That is then done once,
/// when a plan is compiled.
graph::NodePtr Recording::assign_constant(const graph::NodePtr& constant, const Value& value) {
  // The interpreter does these in a few hundredths of a second.
  constexpr std::int64_t kQuickSteps = std::int64_t{1} << 22;
  const auto is_earlier = [&](const graph::NodePtr& node) {
    return node->as<graph::Data>() || counted_.count(node) != 0;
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
  const bool is_much = steps > kQuickSteps + Limits::kFoldsPerWeight * operands || !folding_.allows(steps);
  if (is_much && gpu_input_ && !value.is_on_host) return moved_to_gpu(work, gpu_input_->device);
  folding_.spend(steps);
  counted_.insert(work.begin(), work.end());
  // Its values then stay with it. Otherwise each reader would compute them again, past what was counted.
  if (value.readers > 1) graph::fold(constant);
  return constant;
}

std::vector<Tensor> Recording::finish() {
  while (!done()) advance();
  std::vector<Tensor> outputs;
  for (const TensorInfo& info : network_.outputs) {
    const Tensor& output = outputs.emplace_back(values_[network_.output_values[outputs.size()]]);
    if (output.type() == info.type) continue;
    fail(ErrorCode::bad_file, "output {} is declared as {}, but is {}", in_quotes(info.name), info.type, output.type());
  }
  return outputs;
}

}  // namespace gltensor::model
