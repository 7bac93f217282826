#include "model/network.h"

#include <algorithm>

#include "model/ordering.h"
#include "model/recording.h"
#include "runtime/access.h"

namespace gltensor::model {
namespace {

void summarize(Network& network) {
  ModelInfo& info = network.info;
  for (const Layer& layer : network.layers) ++info.operators[std::string(layer.operation)];
  info.is_quantized = std::count_if(network.layers.begin(), network.layers.end(),
                                    [](const Layer& layer) { return layer.quantizes; }) > 1;
  for (const Value& value : network.values) info.has_halves |= value.weight && value.weight.type() == DataType::float16;
  for (const TensorInfo& output : network.outputs) info.has_halves |= output.type == DataType::float16;
}

/// Records the model where its inputs' shapes are known, so that what the operators refuse is refused at load.
void validate_shapes(const Network& network) {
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
  Recording(network, inputs).finish();
}

}  // namespace

void complete(Network& network) {
  sort_layers(network);
  trace_uses(network);
  summarize(network);
  validate_shapes(network);
}

}  // namespace gltensor::model
