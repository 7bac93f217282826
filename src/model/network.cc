#include "model/network.h"

#include <algorithm>

#include "model/ordering.h"
#include "model/recording.h"
#include "runtime/access.h"

namespace gltensor::model {
namespace {

/// Returns how many of its layers quantise.
int count_layers(const Network& network, ModelInfo& info) {
  int quantizing = 0;
  for (const Layer& layer : network.layers) {
    ++info.operators[std::string(layer.operation)];
    quantizing += layer.quantizes ? 1 : 0;
    for (const auto& body : layer.bodies) quantizing += count_layers(*body, info);
  }
  for (const Value& value : network.values) info.has_halves |= value.weight && value.weight.type() == DataType::float16;
  return quantizing;
}

void summarize(Network& network) {
  ModelInfo& info = network.info;
  info.is_quantized = count_layers(network, info) > 1;
  for (const TensorInfo& output : network.outputs) info.has_halves |= output.type == DataType::float16;
}

/// Records the model where its inputs' shapes are known, so that what the operators refuse is refused at load.
void record_if_fixed(Network& network) {
  std::vector<Tensor> inputs;
  for (const TensorInfo& info : network.inputs) {
    const auto is_fixed = [](const Dimension& dimension) { return dimension.size.has_value(); };
    if (info.decides_shapes || !info.dimensions ||
        !std::all_of(info.dimensions->begin(), info.dimensions->end(), is_fixed)) {
      return;
    }
    const Shape shape = blame("input " + in_quotes(info.name), [&] { return info.shape(); });
    inputs.push_back(runtime::Access::placeholder(shape, info.type));
  }
  network.recorded = record_whole(network, inputs, std::vector<Tensor>(inputs.size()), {});
}

}  // namespace

void complete_body(Network& network) {
  sort_layers(network);
  trace_uses(network);
}

Network network_of(std::string_view operation, int inputs, int outputs, Layer::Lowering lower) {
  Network network{{}, {}, std::vector<TensorInfo>(inputs), std::vector<TensorInfo>(outputs)};
  network.values.resize(inputs + outputs);
  Layer& layer = network.layers.emplace_back(Layer{std::string(operation), operation, {}, {}, std::move(lower)});
  for (ValueId id = 0; id < inputs; ++id) layer.inputs.push_back({id, Use::data});
  for (ValueId id = inputs; id < inputs + outputs; ++id) layer.outputs.push_back(id);
  network.output_values = layer.outputs;
  complete_body(network);
  return network;
}

void complete(Network& network) {
  complete_body(network);
  summarize(network);
  record_if_fixed(network);
}

}  // namespace gltensor::model
