#include <algorithm>
#include <utility>

#include "gl/device/timer.h"
#include "gl/public/access.h"
#include "graph/fold.h"
#include "graph/record.h"
#include "runtime/access.h"
#include "runtime/begun.h"
#include "runtime/plan_graph.h"
#include "runtime/tuning_cache.h"

namespace gltensor {

using graph::NodePtr;
using runtime::Access;
using runtime::Begun;

struct Plan::Impl {
  std::shared_ptr<gl::Device> device;
  std::vector<NodePtr> inputs;
  std::vector<runtime::PlanOutput> outputs;
  std::optional<runtime::WholePlan> whole;
  std::optional<compiler::Tiling> tiling;
  std::vector<graph::IndexBounds> index_bounds;
  compiler::Tuning tuning;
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

  /// The outputs that are constants go into their `textures` here and now.
  Begun start(const std::vector<Tensor>& tensors, const std::vector<FilterOutput>& textures) {
    std::vector<NodePtr> given = std::move(arguments);
    for (const Tensor& tensor : tensors) given.push_back(Access::node(tensor));
    check_inputs(given);
    const std::vector<runtime::TexturePtr> destinations = destinations_for(textures);
    Begun begun;
    if (whole) begun.whole.emplace(whole->start(given, destinations));
    if (tiling) begun.tiled = std::make_unique<runtime::TiledRun>(*device, *tiling, tuning, given);
    if (tiling) begun.destinations = destinations;
    for (std::size_t i = 0; i < textures.size(); ++i) {
      if (outputs[i].constant) Access::tensor(outputs[i].constant).write_to(textures[i]);
    }
    given.clear();
    arguments = std::move(given);
    return begun;
  }

  [[nodiscard]] std::vector<Tensor> results_of(const Begun& finished) const {
    std::vector<Tensor> results;
    results.reserve(outputs.size());
    for (const runtime::PlanOutput& output : outputs) {
      results.push_back(Access::tensor(output.constant ? output.constant
                                                       : graph::reshaped(finished.output(output.index), output.shape)));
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
    Begun begun = start(tensors, textures);
    begun.advance(INT64_MAX, runner);
    return results_of(begun);
  }

  /// In the order in which they run. Each tile has all its kind's.
  template <class Visit>
  void for_each_pass(const Visit& visit) const {
    if (whole) {
      for (const runtime::Pass& pass : whole->executable().passes()) visit(pass.spec(), pass.shape(), "");
    }
    if (!tiling) return;
    std::size_t tile = 0;
    for (const compiler::Tiling::Kind& kind : tiling->kinds) {
      for (std::size_t i = 0; i < kind.tiles.size(); ++i) {
        const std::string where = text(", in tile {} of {}", ++tile, tiling->tiles());
        for (const auto& pass : kind.blueprint.passes)
          visit(pass, kind.blueprint.tensors[pass.output].layout.shape, where);
      }
    }
  }
};

struct PlanRun::Impl {
  std::shared_ptr<Plan::Impl> plan;
  std::optional<Begun> run;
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
  if (!impl_ || !impl_->run || !*impl_->run) return;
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
    if (impl.run->advance(work)) impl.outputs = impl.plan->results_of(*impl.run);
  } catch (...) {
    impl.failed = true;
    impl.run.reset();
    throw;
  }
  if (*impl.run) impl.plan->device->flush();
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
  held(impl_, "Plan")->for_each_pass([&](const auto& pass, const Shape& shape, const std::string& where) {
    passes.emplace_back(runtime::info_of(pass, shape)).name += where;
  });
  return passes;
}

std::vector<PassInfo> Plan::profile(const std::vector<Tensor>& inputs) {
  std::vector<PassInfo> timed = passes();
  auto next = timed.begin();
  impl_->run(inputs, {}, [&](const auto& pass) { (next++)->gpu_seconds = gl::time_on_gpu(*impl_->device, pass); });
  return timed;
}

std::size_t Plan::gpu_bytes() const {
  const Impl& impl = *held(impl_, "Plan");
  if (impl.tiling) return impl.tiling->gpu_bytes;
  return impl.whole ? impl.whole->executable().gpu_bytes() : 0;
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
  impl->tuning = tuning;
  if (!device) return Plan(std::move(impl));
  impl->device = device->shared_from_this();
  if (!wanted.graph.outputs.empty()) {
    const gl::Current current(*device);
    const compiler::Tuning tuned = device->service<TuningCache>().complete(tuning);
    auto compiled = compile_within_budget(wanted.graph, device->target(), tuned);
    if (auto* tiling = std::get_if<compiler::Tiling>(&compiled)) {
      impl->tiling = std::move(*tiling);
    } else {
      impl->whole.emplace(*device, std::get<compiler::Blueprint>(compiled), tuning);
    }
  }
  return Plan(gl::share_on(*device, std::move(impl)));
}

std::vector<std::string> Access::signatures(const Plan& plan) {
  std::vector<std::string> found;
  plan.impl_->for_each_pass(
      [&](const auto& pass, const Shape& /*shape*/, const std::string& /*where*/) { found.push_back(pass.signature); });
  return found;
}

Plan compile(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs, const PlanOptions& options) {
  return Access::compile(inputs, outputs, {options});
}

}  // namespace gltensor
