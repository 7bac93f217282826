#include <algorithm>
#include <utility>

#include "gl/device/timer.h"
#include "gl/public/access.h"
#include "graph/fold.h"
#include "graph/precision.h"
#include "graph/record.h"
#include "graph/wide_integers.h"
#include "runtime/access.h"
#include "runtime/evaluate.h"
#include "runtime/executable.h"
#include "runtime/plan_graph.h"
#include "runtime/tuning_cache.h"

namespace gltensor {
namespace {

using graph::NodePtr;
using runtime::Access;

}  // namespace

struct Plan::Impl {
  std::shared_ptr<gl::Device> device;
  std::vector<NodePtr> inputs;
  std::vector<runtime::PlanOutput> outputs;
  std::optional<runtime::Executable> executable;
  std::vector<graph::IndexBounds> index_bounds;
  compiler::Tuning tuning;
  std::vector<std::weak_ptr<const graph::Values>> staged;  ///< What each input's staging texture holds.
  std::vector<NodePtr> arguments;  ///< Those of the run that is starting. Its room spares each run an allocation.

  void check_inputs(const std::vector<NodePtr>& given) const {
    if (given.size() != inputs.size()) {
      fail(ErrorCode::invalid_argument, "run: the plan has {} inputs, but {} were given", inputs.size(), given.size());
    }
    runtime::common_device("run", given, device.get());
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (given[i]->shape == inputs[i]->shape && given[i]->type == inputs[i]->type) continue;
      fail(given[i]->shape == inputs[i]->shape ? ErrorCode::type_mismatch : ErrorCode::shape_mismatch,
           "run: input {} is {} {}, but the plan was compiled for {} {}", i, given[i]->shape, given[i]->type,
           inputs[i]->shape, inputs[i]->type);
    }
    for (const graph::IndexBounds& bounds : index_bounds) {
      for (std::size_t i = 0; i < given.size(); ++i) {
        const NodePtr& origin = without_reshape(given[i]);
        if (inputs[i].get() != bounds.indices || !has_host_values(*origin)) continue;
        blame(text("run: input {}", i), [&] { bounds.check(*graph::fold(origin)); });
      }
    }
  }

  std::vector<runtime::TexturePtr> destinations_for(const std::vector<FilterOutput>& textures) const {
    if (textures.size() > outputs.size()) {
      fail(ErrorCode::invalid_argument, "run: the plan has {} outputs, but {} textures were given", outputs.size(),
           textures.size());
    }
    std::vector<runtime::TexturePtr> destinations;
    for (std::size_t i = 0; i < textures.size(); ++i) {
      const runtime::TexturePtr& texture = gl::Access::texture(textures[i]);
      graph::Node model("output", outputs[i].shape, outputs[i].type, graph::Placeholder{});
      model.device = device;
      blame(text("run: output {}", i), [&] { runtime::check_destination(model, *texture); });
      if (!outputs[i].constant) destinations.push_back(texture);
    }
    return destinations;
  }

  /// The input's own texture if it lies as the plan wants it, and otherwise a copy.
  runtime::TexturePtr texture_for(const runtime::Executable& reader, std::size_t input, const NodePtr& given) {
    const compiler::Layout& layout = *reader.input_layout(input);
    if (const runtime::Resident* resident = runtime::resident_of(*given); resident && resident->layout == layout) {
      resident->check_unchanged();
      return resident->texture;
    }
    const runtime::TexturePtr& staging = reader.staging(input);
    const NodePtr origin = without_reshape(given);
    const graph::ValuesPtr values = has_host_values(*origin) ? graph::fold(origin) : nullptr;
    if (values && staged[input].lock() == values) return staging;
    staged[input].reset();
    if (values) {
      runtime::upload(*values, layout, *staging);
    } else {
      const bool is_exact = staging->storage().value_type == DataType::float32;
      runtime::evaluate(*device, {is_exact ? kept_in_fp32(given) : given}, {layout}, tuning, {staging});
    }
    staged[input] = values;
    return staging;
  }

  /// The outputs that are constants go into their `textures` here and now.
  std::optional<runtime::Executable::Run> start(const std::vector<Tensor>& tensors,
                                                const std::vector<FilterOutput>& textures) {
    std::vector<NodePtr> given = std::move(arguments);
    for (const Tensor& tensor : tensors) given.push_back(Access::node(tensor));
    check_inputs(given);
    const std::vector<runtime::TexturePtr> destinations = destinations_for(textures);
    std::optional<runtime::Executable::Run> begun;
    const auto texture_of_input = [this, &given](std::size_t i) {
      return texture_for(*executable, i, given[i]->type == DataType::int64 ? words_of(given[i]) : given[i]);
    };
    if (executable) begun.emplace(*executable, texture_of_input, destinations);
    for (std::size_t i = 0; i < textures.size(); ++i) {
      if (outputs[i].constant) Access::tensor(outputs[i].constant).write_to(textures[i]);
    }
    given.clear();
    arguments = std::move(given);
    return begun;
  }

  [[nodiscard]] std::vector<Tensor> results_of(const std::optional<runtime::Executable::Run>& finished) const {
    std::vector<Tensor> results;
    results.reserve(outputs.size());
    for (const runtime::PlanOutput& output : outputs) {
      results.push_back(Access::tensor(
          output.constant ? output.constant : graph::reshaped(finished->output(output.index), output.shape)));
    }
    return results;
  }

  /// A plan of constants alone has no context.
  void hold(std::optional<gl::Current>& current) const {
    if (device) current.emplace(*device);
  }

  std::vector<Tensor> run(const std::vector<Tensor>& tensors, const std::vector<FilterOutput>& textures,
                          const runtime::Executable::PassRunner& runner) {
    std::optional<gl::Current> current;
    hold(current);
    std::optional<runtime::Executable::Run> begun = start(tensors, textures);
    if (begun) begun->advance(INT64_MAX, runner);
    return results_of(begun);
  }
};

struct PlanRun::Impl {
  std::shared_ptr<Plan::Impl> plan;
  std::optional<runtime::Executable::Run> run;
  std::optional<std::vector<Tensor>> outputs{};
  bool failed = false;
};

PlanRun::PlanRun(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
PlanRun::PlanRun(PlanRun&& other) noexcept = default;

PlanRun& PlanRun::operator=(PlanRun&& other) noexcept {
  PlanRun taken(std::move(other));
  impl_.swap(taken.impl_);
  return *this;
}

PlanRun::~PlanRun() {
  if (!impl_ || !impl_->run) return;
  // Abandoning it touches the plan, which another thread may be using.
  gl::Device& device = *impl_->plan->device;
  gl::share_on(device, std::move(impl_)).reset();
}

bool PlanRun::advance(std::int64_t work) {
  Impl& impl = *held(impl_, "PlanRun");
  if (impl.failed) fail(ErrorCode::invalid_state, "advance: this run has failed; start another");
  if (impl.outputs) return true;
  std::optional<gl::Current> current;
  impl.plan->hold(current);
  try {
    if (!impl.run || impl.run->advance(work)) impl.outputs = impl.plan->results_of(impl.run);
  } catch (...) {
    impl.failed = true;
    impl.run.reset();
    throw;
  }
  if (impl.run) impl.plan->device->flush();
  if (impl.outputs) impl.run.reset();
  return impl.outputs.has_value();
}

const std::vector<Tensor>& PlanRun::outputs() const {
  const Impl& impl = *held(impl_, "PlanRun");
  if (!impl.outputs) fail(ErrorCode::invalid_state, "outputs: the run is not done");
  return *impl.outputs;
}

Plan::Plan(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}
Plan::Plan(Plan&& other) noexcept = default;
Plan& Plan::operator=(Plan&& other) noexcept = default;
Plan::~Plan() = default;

std::vector<Tensor> Plan::run(const std::vector<Tensor>& inputs) { return run(inputs, {}); }

std::vector<Tensor> Plan::run(const std::vector<Tensor>& inputs, const std::vector<FilterOutput>& textures) {
  return held(impl_, "Plan")->run(inputs, textures, {});
}

PlanRun Plan::start(const std::vector<Tensor>& inputs, const std::vector<FilterOutput>& textures) {
  std::optional<gl::Current> current;
  held(impl_, "Plan")->hold(current);
  return PlanRun(std::make_unique<PlanRun::Impl>(PlanRun::Impl{impl_, impl_->start(inputs, textures)}));
}

std::int64_t Plan::work() const {
  std::int64_t total = 0;
  for (const PassInfo& pass : passes()) total += pass.work;
  return total;
}

std::vector<PassInfo> Plan::passes() const {
  std::vector<PassInfo> passes;
  if (const auto& executable = held(impl_, "Plan")->executable) {
    for (const runtime::Pass& pass : executable->passes())
      passes.push_back(runtime::info_of(pass.spec(), pass.shape()));
  }
  return passes;
}

std::vector<PassInfo> Plan::profile(const std::vector<Tensor>& inputs) {
  std::vector<PassInfo> timed = passes();
  auto next = timed.begin();
  impl_->run(inputs, {}, [&](const auto& pass) { (next++)->gpu_seconds = gl::time_on_gpu(*impl_->device, pass); });
  return timed;
}

std::size_t Plan::gpu_bytes() const {
  const auto& executable = held(impl_, "Plan")->executable;
  return executable ? executable->gpu_bytes() : 0;
}

Plan Access::compile(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
                     const compiler::Tuning& tuning) {
  gl::Device* device = common_device("compile", nodes(outputs), common_device("compile", nodes(inputs)));
  PlanGraph wanted(inputs, outputs, device ? device->capabilities() : Capabilities());
  auto impl = std::make_unique<Plan::Impl>();
  impl->inputs = wanted.graph.inputs;
  impl->outputs = std::move(wanted.outputs);
  impl->index_bounds = std::move(wanted.index_bounds);
  impl->arguments.reserve(inputs.size());
  impl->staged.resize(inputs.size());
  impl->tuning = tuning;
  if (!device) return Plan(std::move(impl));
  impl->device = device->shared_from_this();
  if (!wanted.graph.outputs.empty()) {
    const gl::Current current(*device);
    const compiler::Tuning tuned = device->service<TuningCache>().complete(tuning);
    impl->executable.emplace(instantiate(*device, compiler::compile(wanted.graph, device->target(), tuned)));
  }
  return Plan(gl::share_on(*device, std::move(impl)));
}

std::vector<std::string> Access::signatures(const Plan& plan) {
  std::vector<std::string> found;
  if (const auto& executable = plan.impl_->executable) {
    for (const Pass& pass : executable->passes()) found.push_back(pass.spec().signature);
  }
  return found;
}

Plan compile(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs, const PlanOptions& options) {
  return Access::compile(inputs, outputs, {options});
}

}  // namespace gltensor
