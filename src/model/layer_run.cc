#include "core/held.h"
#include "model/recording.h"
#include "model/runner.h"
#include "runtime/access.h"

namespace gltensor {

struct LayerRun::Impl {
  std::shared_ptr<const model::Network> network;
  model::Recording recording;
  Precision precision;
};

LayerRun Model::run_by_layer(GLContext& context, const std::vector<Tensor>& inputs, Precision precision) const {
  const std::shared_ptr<const model::Network>& network = held(impl_, "Model")->network();
  check_inputs(*network, inputs);
  return LayerRun(std::make_unique<LayerRun::Impl>(
      LayerRun::Impl{network, {*network, for_gpu(context, *network, inputs)}, precision}));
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
    if (id == model::kOmitted || runtime::Access::node(impl.recording.value(id))->is_constant()) continue;
    Tensor& value = impl.recording.value(id);
    result.outputs.push_back(value = value.eval({.precision = impl.precision}));
  }
  return result;
}

}  // namespace gltensor
