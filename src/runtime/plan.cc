#include <algorithm>
#include <utility>

#include "gl/device/timer.h"
#include "gl/public/access.h"
#include "runtime/access.h"
#include "runtime/begun.h"
#include "runtime/pass_info.h"
#include "runtime/transfer.h"

namespace gltensor {

using graph::NodePtr;
using runtime::Access;
using runtime::Begun;

struct Plan::Impl {
  std::shared_ptr<gl::Device> device;
  compiler::PlanContents contents;  ///< Without its segments.
  std::vector<compiler::Port> ports;
  std::deque<runtime::SegmentPlan> segments;
  bool readies_state = false;
  std::weak_ptr<const void> claim;  ///< That of the script's run, if it has one.
  std::vector<NodePtr> arguments;   ///< Those of the run that is starting. Its room spares each run an allocation.

  void check_inputs(const std::vector<NodePtr>& given) const {
    if (given.size() == ports.size()) runtime::common_device("run", given, device.get());
    runtime::check_inputs(ports, given);
    for (const auto& [input, values] : contents.settings) {
      if (runtime::host_values(given[input])->bytes() == values->bytes()) continue;
      fail(ErrorCode::invalid_argument,
           "run: input {} decides shapes, and the plan was compiled for other values of it",
           in_quotes(contents.inputs[input].name));
    }
  }

  [[nodiscard]] std::vector<runtime::TexturePtr> pictures_in(const std::vector<FilterOutput>& textures) const {
    const std::vector<TensorInfo>& outputs = contents.outputs;
    if (textures.size() > outputs.size()) {
      fail(ErrorCode::invalid_argument, "run: the plan has {} outputs, but {} textures were given", outputs.size(),
           textures.size());
    }
    std::vector<runtime::TexturePtr> pictures;
    for (std::size_t i = 0; i < textures.size(); ++i) {
      const gl::Texture& texture = *pictures.emplace_back(gl::Access::texture(textures[i]));
      blame(text("run: output {}", i), [&] {
        runtime::check_destination({outputs[i].shape(), outputs[i].type}, device.get(), texture);
      });
    }
    return pictures;
  }

  Begun start(const std::vector<Tensor>& tensors, const std::vector<FilterOutput>& textures) {
    std::vector<NodePtr> given = std::move(arguments);
    for (const Tensor& tensor : tensors) given.push_back(Access::node(tensor));
    check_inputs(given);
    Begun begun{.pictures = pictures_in(textures)};
    if (contents.script) {
      if (!claim.expired()) fail(ErrorCode::invalid_state, "the plan has a run that is not done");
      claim = begun.claim = std::make_shared<bool>();
      begun.script = std::make_unique<runtime::ScriptRun>(*contents.script, segments, given);
    } else {
      std::vector<runtime::TexturePtr> drawn(textures.size());
      for (std::size_t i = 0; i < drawn.size(); ++i) {
        if (segments[0].draws_picture(i)) drawn[i].swap(begun.pictures[i]);
      }
      begun.segment.emplace(segments[0].start(given, drawn));
    }
    given.clear();
    arguments = std::move(given);
    return begun;
  }

  /// A plan of constants alone has no context.
  void hold(std::optional<gl::Current>& current) const {
    if (device) current.emplace(*device);
  }

  std::vector<Tensor> run(const std::vector<Tensor>& tensors, const std::vector<FilterOutput>& textures,
                          const runtime::Executable::PassRunner& runner = {},
                          const runtime::ScriptRun::Listener& listener = {}) {
    std::optional<gl::Current> current;
    hold(current);
    Begun begun = start(tensors, textures);
    begun.advance(INT64_MAX, runner, listener);
    return begun.deliver(contents.outputs.size());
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
  if (!impl_ || !impl_->run || !impl_->plan->device) return;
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
    if (impl.run->advance(work)) impl.outputs = impl.run->deliver(impl.plan->contents.outputs.size());
  } catch (...) {
    impl.failed = true;
    impl.run.reset();
    throw;
  }
  if (current) impl.plan->device->flush();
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

const std::vector<TensorInfo>& Plan::inputs() const { return held(impl_, "Plan")->contents.inputs; }
const std::vector<TensorInfo>& Plan::outputs() const { return held(impl_, "Plan")->contents.outputs; }

std::vector<Tensor> Plan::run(const std::vector<Tensor>& inputs) { return run(inputs, {}); }

std::vector<Tensor> Plan::run(const std::vector<Tensor>& inputs, const std::vector<FilterOutput>& textures) {
  Impl& impl = *held(impl_, "Plan");
  std::vector<Tensor> results = impl.run(inputs, textures);
  if (!std::exchange(impl.readies_state, false)) return results;
  if (const auto next = runtime::with_state_fed_back(impl.contents.inputs, inputs, results)) impl.run(*next, {});
  return results;
}

PlanRun Plan::start(const std::vector<Tensor>& inputs, const std::vector<FilterOutput>& textures) {
  std::optional<gl::Current> current;
  held(impl_, "Plan")->hold(current);
  return PlanRun(std::make_unique<PlanRun::Impl>(PlanRun::Impl{impl_, impl_->start(inputs, textures)}));
}

std::int64_t Plan::work() const {
  std::int64_t total = 0;
  for (const runtime::SegmentPlan& segment : held(impl_, "Plan")->segments) total += segment.work();
  return total;
}

std::vector<PassInfo> Plan::passes() const {
  std::vector<PassInfo> passes;
  for (const runtime::SegmentPlan& segment : held(impl_, "Plan")->segments) {
    segment.for_each_pass([&](const auto& pass, const Shape& shape, const std::string& where) {
      passes.emplace_back(runtime::info_of(pass, shape)).name += where;
    });
  }
  return passes;
}

std::vector<PassInfo> Plan::profile(const std::vector<Tensor>& inputs) {
  std::vector<PassInfo> timed = passes();
  std::vector<std::size_t> firsts;
  std::size_t next = 0;
  for (const runtime::SegmentPlan& segment : impl_->segments) {
    firsts.push_back(next);
    segment.for_each_pass([&](const auto&... /*unused*/) { ++next; });
  }
  next = 0;
  impl_->run(
      inputs, {}, [&](const auto& pass) { timed[next++].gpu_seconds += gl::time_on_gpu(*impl_->device, pass); },
      [&](std::size_t segment) { next = firsts[segment]; });
  return timed;
}

std::size_t Plan::gpu_bytes() const {
  std::size_t bytes = 0;
  for (const runtime::SegmentPlan& segment : held(impl_, "Plan")->segments) bytes += segment.gpu_bytes();
  return bytes;
}

Plan Access::instantiate(gl::Device* device, compiler::PlanContents contents, const compiler::Tuning& tuning,
                         const Evaluator* joiner) {
  auto impl = std::make_unique<Plan::Impl>();
  if (device) impl->device = device->shared_from_this();
  std::optional<gl::Current> current;
  impl->hold(current);
  for (compiler::Segment& segment : contents.segments)
    impl->segments.emplace_back(device, std::move(segment), tuning, joiner);
  contents.segments.clear();
  for (const TensorInfo& input : contents.inputs) impl->ports.push_back({input.shape(), input.type});
  impl->arguments.reserve(contents.inputs.size());
  impl->contents = std::move(contents);
  return Plan(device ? gl::share_on(*device, std::move(impl)) : std::move(impl));
}

void Access::ready_state_in_first_run(Plan& plan) { plan.impl_->readies_state = true; }

std::vector<std::string> Access::signatures(const Plan& plan) {
  std::vector<std::string> found;
  for (const SegmentPlan& segment : plan.impl_->segments)
    segment.for_each_pass([&](const auto& pass, const auto&... /*unused*/) { found.push_back(pass.signature); });
  return found;
}

}  // namespace gltensor
