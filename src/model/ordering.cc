#include "model/ordering.h"

#include <algorithm>

#include "core/format.h"

namespace gltensor::model {
namespace {

constexpr std::size_t kNoLayer = SIZE_MAX;

struct PendingLayer {
  std::size_t layer;
  std::size_t next_input = 0;
};

[[noreturn]] void refuse_cycle(const std::vector<Layer>& layers, const std::vector<PendingLayer>& path,
                               std::size_t start) {
  constexpr std::size_t kMostNames = 8;
  std::vector<std::string> names{layers[start].label};
  for (auto at = path.rbegin(); at->layer != start && names.size() < kMostNames; ++at)
    names.push_back(layers[at->layer].label);
  fail(ErrorCode::bad_file, "the graph has a cycle, through {}", join(names));
}

}  // namespace

void sort_layers(Network& network) {
  std::vector<Layer>& layers = network.layers;
  std::vector<std::size_t> producers(network.values.size(), kNoLayer);
  for (std::size_t i = 0; i < layers.size(); ++i) {
    for (const ValueId id : layers[i].outputs) {
      if (id != kOmitted) producers[id] = i;
    }
  }
  enum class State { unseen, open, placed };
  std::vector<State> states(layers.size(), State::unseen);
  std::vector<Layer> order;
  std::vector<PendingLayer> path;
  const auto visit = [&](std::size_t layer) {
    if (layer == kNoLayer || states[layer] == State::placed) return;
    if (states[layer] == State::open) refuse_cycle(layers, path, layer);
    states[layer] = State::open;
    path.push_back({layer});
  };
  for (std::size_t root = 0; root < layers.size(); ++root) {
    for (visit(root); !path.empty();) {
      PendingLayer& top = path.back();
      if (top.next_input < layers[top.layer].inputs.size()) {
        const ValueId id = layers[top.layer].inputs[top.next_input++].value;
        if (id != kOmitted) visit(producers[id]);
        continue;
      }
      states[top.layer] = State::placed;
      order.push_back(std::move(layers[top.layer]));
      path.pop_back();
    }
  }
  layers = std::move(order);
}

void trace_uses(Network& network) {
  for (const ValueId id : network.output_values) {
    network.values[id].last_layer = network.layers.size();
    ++network.values[id].readers;
  }
  for (std::size_t index = network.layers.size(); index-- > 0;) {
    const Layer& layer = network.layers[index];
    const auto feeds = [&](bool Value::*flag) {
      return std::any_of(layer.outputs.begin(), layer.outputs.end(),
                         [&](ValueId id) { return id != kOmitted && network.values[id].*flag; });
    };
    const bool feeds_host = feeds(&Value::is_on_host);
    const bool feeds_choice = feeds(&Value::chooses);
    for (const auto& [id, use] : layer.inputs) {
      if (id == kOmitted) continue;
      Value& value = network.values[id];
      value.last_layer = std::max(value.last_layer, index);
      if (use == Use::shape_only) continue;
      value.readers += layer.outputs.size();
      if (feeds_host || use == Use::host_values) value.is_on_host = true;
      if (feeds_choice || use == Use::choice) value.chooses = true;
    }
  }
  for (std::size_t i = 0; i < network.inputs.size(); ++i) {
    // A flag or a sample rate has few values, and so can have a plan for each. Floats and pixels have not.
    const DataType type = network.inputs[i].type;
    const bool is_setting = type == DataType::boolean || type == DataType::int32 || type == DataType::int64;
    network.inputs[i].decides_shapes = network.values[i].is_on_host || (network.values[i].chooses && is_setting);
  }
}

}  // namespace gltensor::model
