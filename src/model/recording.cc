#include "model/recording.h"

#include <algorithm>

#include "core/integers.h"
#include "graph/fold.h"
#include "runtime/access.h"

namespace gltensor::model {
namespace {

/// Notes the layer in each node that it has made.
void label_nodes(const Layer& layer, const std::vector<Tensor>& inputs, const std::vector<Tensor>& results) {
  std::unordered_set<const graph::Node*> earlier;
  for (const Tensor& input : inputs) {
    // An operator may look through a reshape.
    if (input)
      earlier.insert({runtime::Access::node(input).get(), without_reshape(runtime::Access::node(input)).get()});
  }
  const auto label = std::make_shared<const std::string>(layer.label);
  for (std::vector<graph::NodePtr> pending = runtime::Access::nodes(results); !pending.empty();) {
    const graph::NodePtr node = std::move(pending.back());
    pending.pop_back();
    if (node->is_constant() || node->layer || earlier.count(node.get()) != 0) continue;
    node->layer = label;
    pending.insert(pending.end(), node->inputs.begin(), node->inputs.end());
  }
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

Recording::Recording(const Network& network, const std::vector<Tensor>& inputs)
    : network_(network),
      values_(inputs),
      folding_(network.limits.folding + Limits::kFoldsPerWeight * network.info.weights,
               "values that constant folding may compute") {
  check_inputs(network, inputs);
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
  const std::vector<Tensor> results = layer.lower(inputs, folding_);
  label_nodes(layer, inputs, results);
  for (std::size_t i = 0; i < layer.outputs.size(); ++i) {
    const ValueId id = layer.outputs[i];
    if (id == kOmitted) continue;
    if (i >= results.size())
      fail(ErrorCode::bad_file, "it has {} outputs, but the operator gives {}", layer.outputs.size(), results.size());
    values_[id] = results[i];
    const graph::NodePtr& node = runtime::Access::node(results[i]);
    if (!node->is_constant()) continue;
    count_folding(node);
    // Its values then stay with it. Otherwise each reader would compute them again, past what was counted.
    if (network_.values[id].readers > 1) graph::fold(node);
  }
}

void Recording::count_folding(const graph::NodePtr& constant) {
  for (std::vector<graph::NodePtr> pending{constant}; !pending.empty();) {
    const graph::NodePtr node = std::move(pending.back());
    pending.pop_back();
    if (node->as<graph::Data>() || !counted_.insert(node).second) continue;
    const auto* reduce = node->as<graph::Reduce>();
    folding_.spend(node->shape.elements() * (reduce ? product_of(reduce->loops) : 1));
    pending.insert(pending.end(), node->inputs.begin(), node->inputs.end());
  }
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
