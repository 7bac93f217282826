#include "gltensor/model/model.h"

#include <algorithm>

#include "core/held.h"
#include "model/recording.h"
#include "model/runner.h"
#include "runtime/access.h"

namespace gltensor {
namespace {

std::size_t index_of_port(const char* kind, const std::vector<TensorInfo>& ports, std::string_view name) {
  const auto found =
      std::find_if(ports.begin(), ports.end(), [&](const TensorInfo& port) { return port.name == name; });
  if (found != ports.end()) return found - ports.begin();
  fail(ErrorCode::unknown_name, "the model has no {} {}; it has [{}]", kind, in_quotes(name), model::names_of(ports));
}

}  // namespace

Model::Model(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Model::Model(Model&& other) noexcept = default;
Model& Model::operator=(Model&& other) noexcept = default;
Model::~Model() = default;

const std::vector<TensorInfo>& Model::inputs() const { return held(impl_, "Model")->network()->inputs; }
const std::vector<TensorInfo>& Model::outputs() const { return held(impl_, "Model")->network()->outputs; }
std::size_t Model::input_index(std::string_view name) const { return index_of_port("input", inputs(), name); }
std::size_t Model::output_index(std::string_view name) const { return index_of_port("output", outputs(), name); }
const ModelInfo& Model::info() const { return held(impl_, "Model")->network()->info; }

std::vector<Tensor> Model::run(GLContext& context, const std::vector<Tensor>& inputs) {
  return held(impl_, "Model")->run(context, inputs);
}

TensorsByName Model::run_by_name(GLContext& context, const TensorsByName& inputs) {
  const std::vector<TensorInfo>& wanted = this->inputs();
  std::vector<Tensor> ordered(wanted.size());
  for (const auto& [name, tensor] : inputs) ordered[input_index(name)] = tensor;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (!ordered[i]) fail(ErrorCode::unbound, "input {} ({}) is missing", in_quotes(wanted[i].name), wanted[i]);
  }
  const std::vector<Tensor> results = run(context, ordered);
  TensorsByName named;
  for (std::size_t i = 0; i < results.size(); ++i) named.emplace(outputs()[i].name, results[i]);
  return named;
}

std::shared_ptr<Plan> Model::plan(GLContext& context, const std::vector<Tensor>& inputs) {
  return held(impl_, "Model")->plan_for(context, inputs);
}

std::vector<PassInfo> Model::profile(GLContext& context, const std::vector<Tensor>& inputs) {
  return held(impl_, "Model")->profile(context, inputs);
}

PlanReport Model::explain(const Capabilities& device, const std::vector<Tensor>& inputs) const {
  return held(impl_, "Model")->explain(device, inputs);
}

TuningReport Model::tune(GLContext& context, const std::vector<Tensor>& inputs, std::chrono::duration<double> budget) {
  return held(impl_, "Model")->tune(context, inputs, budget);
}

void Model::save_plan(const std::filesystem::path& file, GLContext& context, const std::vector<Tensor>& inputs) const {
  const model::Runner& runner = *held(impl_, "Model");
  runner.save({*runtime::Access::device(context), runner.options()}, file, inputs);
}

void Model::save_plan(const std::filesystem::path& file, const Capabilities& device,
                      const std::vector<Tensor>& inputs) const {
  const model::Runner& runner = *held(impl_, "Model");
  runner.save({device, runner.options()}, file, inputs);
}

std::vector<Tensor> Model::operator()(const std::vector<Tensor>& inputs) const {
  const model::Runner& runner = *held(impl_, "Model");
  return model::Recording(*runner.network(), inputs, runner.in_fp32()).finish();
}

}  // namespace gltensor
