#include <algorithm>
#include <unordered_set>
#include <utility>

#include "gl/access.h"
#include "gl/timer.h"
#include "graph/fold.h"
#include "graph/fusion.h"
#include "graph/record.h"
#include "runtime/access.h"
#include "runtime/evaluate.h"
#include "runtime/executable.h"

namespace gltensor {
namespace {

using graph::NodePtr;
using runtime::Access;

std::vector<NodePtr> nodes_of(const std::vector<Tensor>& tensors) {
  std::vector<NodePtr> nodes;
  nodes.reserve(tensors.size());
  for (const Tensor& tensor : tensors) nodes.push_back(Access::node(tensor));
  return nodes;
}

/// The device of those of `nodes` that have one. It starts as `device`, which may be null.
gl::Device* common_device(const char* caller, const std::vector<NodePtr>& nodes, gl::Device* device = nullptr) {
  for (const NodePtr& node : nodes) {
    gl::Device* own = runtime::device_of(*node);
    if (own && device && own != device)
      fail(ErrorCode::wrong_context, "{}: the tensors belong to different contexts", caller);
    if (own) device = own;
  }
  return device;
}

/// The values of a tensor that needs no GPU, or null.
NodePtr as_constant(const NodePtr& node) {
  if (node->shape.elements() == 0)
    return graph::constant(node->shape, std::make_shared<graph::HostData>(node->type, 0));
  return node->is_constant() ? graph::constant(node->shape, graph::fold(node)) : nullptr;
}

}  // namespace

struct Plan::Impl {
  struct Output {
    NodePtr constant;  ///< Or else it is the executable's output `index`, reshaped.
    std::size_t index;
    Shape shape;
    DataType type;
  };

  std::shared_ptr<gl::Device> device;
  std::vector<NodePtr> inputs;
  std::vector<Output> outputs;
  std::optional<runtime::Executable> executable;
  std::vector<graph::IndexBounds> index_bounds;

  void check_inputs(const std::vector<NodePtr>& given) const {
    if (given.size() != inputs.size()) {
      fail(ErrorCode::invalid_argument, "run: the plan has {} inputs, but {} were given", inputs.size(), given.size());
    }
    common_device("run", given, device.get());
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

  std::vector<runtime::TexturePtr> targets_for(const std::vector<FilterOutput>& textures) const {
    if (textures.size() > outputs.size()) {
      fail(ErrorCode::invalid_argument, "run: the plan has {} outputs, but {} textures were given", outputs.size(),
           textures.size());
    }
    std::vector<runtime::TexturePtr> targets;
    for (std::size_t i = 0; i < textures.size(); ++i) {
      const runtime::TexturePtr& texture = gl::Access::texture(textures[i]);
      graph::Node model("output", outputs[i].shape, outputs[i].type, graph::Placeholder{});
      model.context = device;
      blame(text("run: output {}", i), [&] { runtime::check_target(model, *texture); });
      if (!outputs[i].constant) targets.push_back(texture);
    }
    return targets;
  }

  /// The outputs that are constants go into their `textures` here and now.
  std::optional<runtime::Executable::Run> start(const std::vector<Tensor>& tensors,
                                                const std::vector<FilterOutput>& textures) {
    const std::vector<NodePtr> given = nodes_of(tensors);
    check_inputs(given);
    const std::vector<runtime::TexturePtr> targets = targets_for(textures);
    std::optional<runtime::Executable::Run> begun;
    if (executable) begun.emplace(*executable, given, targets);
    for (std::size_t i = 0; i < textures.size(); ++i) {
      if (outputs[i].constant) Access::tensor(outputs[i].constant).write_to(textures[i]);
    }
    return begun;
  }

  [[nodiscard]] std::vector<Tensor> results_of(const std::optional<runtime::Executable::Run>& finished) const {
    const std::vector<NodePtr> computed = finished ? finished->outputs() : std::vector<NodePtr>();
    std::vector<Tensor> results;
    results.reserve(outputs.size());
    for (const Output& output : outputs) {
      results.push_back(
          Access::tensor(output.constant ? output.constant : graph::reshaped(computed[output.index], output.shape)));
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
  Impl& impl = *gl::Access::held(impl_, "PlanRun");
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
  const Impl& impl = *gl::Access::held(impl_, "PlanRun");
  if (!impl.outputs) fail(ErrorCode::invalid_state, "outputs: the run is not done");
  return *impl.outputs;
}

Plan::Plan(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}
Plan::Plan(Plan&& other) noexcept = default;
Plan& Plan::operator=(Plan&& other) noexcept = default;
Plan::~Plan() = default;

std::vector<Tensor> Plan::run(const std::vector<Tensor>& inputs) { return run(inputs, {}); }

std::vector<Tensor> Plan::run(const std::vector<Tensor>& inputs, const std::vector<FilterOutput>& textures) {
  return gl::Access::held(impl_, "Plan")->run(inputs, textures, {});
}

PlanRun Plan::start(const std::vector<Tensor>& inputs, const std::vector<FilterOutput>& textures) {
  std::optional<gl::Current> current;
  gl::Access::held(impl_, "Plan")->hold(current);
  return PlanRun(std::make_unique<PlanRun::Impl>(PlanRun::Impl{impl_, impl_->start(inputs, textures)}));
}

std::int64_t Plan::work() const {
  std::int64_t total = 0;
  if (const auto& executable = gl::Access::held(impl_, "Plan")->executable) {
    for (const runtime::Schedule::Step& step : executable->schedule().steps) total += step.pass.work();
  }
  return total;
}

std::vector<PassInfo> Plan::passes() const {
  std::vector<PassInfo> passes;
  if (const auto& executable = gl::Access::held(impl_, "Plan")->executable) {
    for (const runtime::Schedule::Step& step : executable->schedule().steps) passes.push_back(step.pass.info());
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
  const auto& executable = gl::Access::held(impl_, "Plan")->executable;
  return executable ? executable->gpu_bytes() : 0;
}

Plan Access::compile(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs, const Tuning& tuning) {
  auto impl = std::make_unique<Plan::Impl>();
  Request request{.inputs = nodes_of(inputs), .tuning = tuning, .repeated = true};
  impl->inputs = request.inputs;
  std::unordered_set<const graph::Node*> seen;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!request.inputs[i]->as<graph::Placeholder>()) {
      fail(ErrorCode::invalid_argument, "compile: input {} is not a placeholder; make it with Tensor::input", i);
    }
    if (!seen.insert(request.inputs[i].get()).second)
      fail(ErrorCode::invalid_argument, "compile: input {} is listed twice", i);
  }
  const std::vector<NodePtr> wanted = nodes_of(outputs);
  gl::Device* device = common_device("compile", wanted, common_device("compile", request.inputs));
  for (const NodePtr& output : wanted) {
    impl->outputs.push_back({as_constant(output), request.outputs.size(), output->shape, output->type});
    if (impl->outputs.back().constant) continue;
    // A last reshape needs no pass, unless the result has to be a picture so that it can go into a texture.
    const NodePtr node = kernels::is_picture(output->shape, device->capabilities()) ? output : without_reshape(output);
    const bool own_pass = node->varies && seen.insert(node.get()).second && !graph::is_leaf(*node, true);
    request.outputs.push_back(own_pass ? node : copy_of(*device, node, true));
  }
  for (const NodePtr& node : graph::sorted(
           wanted, [](const graph::Node& next) { return next.varies ? next.inputs : std::vector<NodePtr>(); })) {
    if (const auto* map = node->as<graph::Map>(); map && map->index_bounds)
      impl->index_bounds.push_back(*map->index_bounds);
  }
  if (device) impl->device = device->shared_from_this();
  if (!request.outputs.empty()) {
    const gl::Current current(*device);
    impl->executable.emplace(*device, request);
  }
  return Plan(device ? gl::share_on(*device, std::move(impl)) : std::move(impl));
}

std::vector<Tensor> Access::run(Plan& plan, const std::vector<Tensor>& inputs,
                                const std::function<void()>& after_pass) {
  return plan.impl_->run(inputs, {}, [&](const auto& pass) {
    pass();
    after_pass();
  });
}

std::vector<std::string> Access::signatures(const Plan& plan) {
  std::vector<std::string> found;
  if (const auto& executable = plan.impl_->executable) {
    for (const Schedule::Step& step : executable->schedule().steps) found.push_back(step.pass.signature());
  }
  return found;
}

Plan compile(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs, const PlanOptions& options) {
  return Access::compile(inputs, outputs, {options});
}

std::vector<Tensor> eval(const std::vector<Tensor>& tensors, const PlanOptions& options) {
  const std::vector<NodePtr> nodes = nodes_of(tensors);
  gl::Device* device = common_device("eval", nodes);
  std::vector<Tensor> results;
  std::vector<NodePtr> pending;
  for (const NodePtr& node : nodes) {
    const NodePtr constant = as_constant(node);
    results.push_back(constant ? Access::tensor(constant) : Tensor());
    // A texture of the user's is copied, so that the result no longer depends on it.
    if (!constant) pending.push_back(graph::without_reshape(node));
  }
  if (pending.empty()) return results;
  const gl::Current current(*device);
  const std::vector<NodePtr> computed = runtime::evaluate(*device, pending, {}, {options});
  auto next = computed.begin();
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!results[i]) results[i] = Access::tensor(graph::reshaped(*next++, nodes[i]->shape));
  }
  return results;
}

CacheUsage cache_usage(GLContext& context) {
  gl::Device& device = *gl::Access::device(context);
  const gl::Current current(device);
  return {device.service<runtime::FilterCache>().size(), device.service<runtime::TexturePool>().idle_bytes(),
          device.service<gl::PixelBuffers>().idle_bytes()};
}

void release_caches(GLContext& context) {
  gl::Device& device = *gl::Access::device(context);
  const gl::Current current(device);
  device.service<runtime::FilterCache>().release();
  device.service<runtime::TexturePool>().release();
  device.service<gl::PixelBuffers>().release();
}

}  // namespace gltensor
