#include "core/held.h"
#include "gltensor/runtime/elementwise.h"
#include "graph/precision.h"
#include "model/recording.h"
#include "model/runner.h"
#include "runtime/access.h"

namespace gltensor {
namespace {

/// For each value, whether a whole run keeps it in float32 for the sake of the layers after it.
std::vector<bool> exact_values(const model::Runner& runner, const std::vector<Tensor>& inputs) {
  const model::Network& network = *runner.network();
  std::vector<graph::NodePtr> nodes = runtime::Access::nodes(inputs);
  nodes.resize(network.values.size());
  std::vector<bool> exact(nodes.size());
  model::Recording whole(network, inputs);
  for (std::size_t index = 0; !whole.done(); ++index) {
    const model::Layer& layer = whole.advance();
    for (const model::ValueId id : layer.outputs) {
      if (id != model::kOmitted && whole.value(id).tensor) nodes[id] = runtime::Access::node(whole.value(id).tensor);
    }
    for (const model::Layer::Input& input : layer.inputs) {
      if (input.value != model::kOmitted && index < runner.in_fp32().size() && runner.in_fp32()[index])
        exact[input.value] = true;
    }
  }
  const std::vector<graph::NodePtr> outputs = runtime::Access::nodes(whole.finish());
  const std::unordered_set<const graph::Node*> needed = graph::needing_fp32(outputs, false);
  for (std::size_t id = 0; id < nodes.size(); ++id) exact[id] = exact[id] || needed.count(nodes[id].get()) != 0;
  return exact;
}

}  // namespace

struct LayerRun::Impl {
  std::shared_ptr<const model::Network> network;
  model::Recording recording;
  std::vector<bool> exact;
  Precision precision;

  /// Computes a value as a run would store it. Nothing for a constant.
  std::optional<Tensor> store(model::ValueId id) {
    if (id == model::kOmitted) return std::nullopt;
    model::Item& value = recording.value(id);
    if (!value.tensor || runtime::Access::node(value.tensor)->is_constant()) return std::nullopt;
    const Tensor whole = settled(value);
    value.rows.reset();
    value.forget_origin();
    return value.tensor = (exact[id] ? keep_fp32(whole) : whole).eval({.precision = precision});
  }
};

LayerRun Model::run_by_layer(GLContext& context, const std::vector<Tensor>& inputs, Precision precision) const {
  const model::Runner& runner = *held(impl_, "Model");
  const std::shared_ptr<const model::Network>& network = runner.network();
  check_inputs(*network, inputs);
  const std::vector<Tensor> given = for_gpu(context, *network, inputs);
  auto impl = std::make_unique<LayerRun::Impl>(
      LayerRun::Impl{network, {*network, given, runner.in_fp32()}, exact_values(runner, given), precision});
  for (model::ValueId id = 0; id < std::ssize(given); ++id) impl->store(id);
  return LayerRun(std::move(impl));
}

LayerRun::LayerRun(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
LayerRun::LayerRun(LayerRun&& other) noexcept = default;
LayerRun& LayerRun::operator=(LayerRun&& other) noexcept = default;
LayerRun::~LayerRun() = default;

std::optional<LayerResult> LayerRun::next() {
  Impl& impl = *held(impl_, "LayerRun");
  if (impl.recording.done()) return std::nullopt;
  const model::Layer& layer = impl.recording.advance();
  LayerResult result{layer.label, {}};
  for (const model::ValueId id : layer.outputs) {
    if (std::optional<Tensor> value = impl.store(id)) result.outputs.push_back(std::move(*value));
  }
  return result;
}

}  // namespace gltensor
