#include "runtime/script_run.h"

#include <algorithm>

#include "runtime/access.h"

namespace gltensor::runtime {
namespace {

using compiler::Script;
using graph::NodePtr;

/// A plan uses an output's texture again once nothing holds it, so slots are emptied as early as they can be.
std::vector<std::vector<std::size_t>> spent_by_step(const Script& script) {
  const std::size_t steps = script.steps.size();
  // A loop needs its slots until its last step. Going backwards finds the outermost loop first.
  std::vector<std::size_t> end_of_loop(steps);
  for (std::size_t i = steps, start = steps, end = 0; i-- > 0;) {
    if (i < start) start = end = i;
    if (script.steps[i].action != Script::Action::run && script.steps[i].action != Script::Action::move)
      start = std::min(start, script.steps[i].target);
    end_of_loop[i] = end;
  }
  std::vector<std::size_t> last(script.slots, steps);
  for (std::size_t i = 0; i < steps; ++i) {
    for (const std::size_t slot : script.steps[i].from) last[slot] = end_of_loop[i];
    for (const std::size_t slot : script.steps[i].to) last[slot] = end_of_loop[i];
  }
  for (const Script::Result& result : script.results)
    last[result.slot] = last[result.count.value_or(result.slot)] = steps;
  std::vector<std::vector<std::size_t>> spent(steps + 1);
  for (std::size_t slot = 0; slot < script.slots; ++slot) spent[last[slot]].push_back(slot);
  return spent;
}

}  // namespace

ScriptRun::ScriptRun(const Script& script, std::deque<SegmentPlan>& segments, std::vector<NodePtr> inputs)
    : script_(script),
      segments_(segments),
      slots_(std::move(inputs)),
      spent_(spent_by_step(script)),
      rounds_(script.steps.size()) {
  slots_.resize(script.slots);
  for (const auto& [slot, shape, values] : script.constants) slots_[slot] = graph::constant(shape, values);
}

const NodePtr& ScriptRun::held_in(std::size_t slot) const {
  if (!slots_[slot]) fail(ErrorCode::bad_file, "run: the plan is damaged: it reads a tensor that it has not made");
  return slots_[slot];
}

std::vector<NodePtr> ScriptRun::held_in(const std::vector<std::size_t>& slots) const {
  std::vector<NodePtr> nodes;
  nodes.reserve(slots.size());
  for (const std::size_t slot : slots) nodes.push_back(held_in(slot));
  return nodes;
}

std::int64_t ScriptRun::integer_in(std::size_t slot) const {
  if (held_in(slot)->shape.elements() == 0)
    fail(ErrorCode::shape_mismatch, "run: a value is needed from an empty tensor");
  return host_values(slots_[slot])->get(0);
}

bool ScriptRun::decide(const Step& step) {
  if (step.action == Script::Action::jump) return step.from.empty() || integer_in(step.from[0]) == 0;
  if (step.action == Script::Action::count) {
    const std::int64_t next = std::min(integer_in(step.from[0]), INT64_MAX - 1) + 1;
    slots_[step.to[0]] = graph::constant({}, std::make_shared<graph::Values>(HostSpan(&next, 1, DataType::int64)));
    return next >= integer_in(step.from[1]);
  }
  const std::vector<NodePtr> moved = held_in(step.from);
  for (std::size_t i = 0; i < moved.size(); ++i) slots_[step.to[i]] = moved[i];
  return false;
}

void ScriptRun::go_to(std::size_t next) {
  if (next <= step_ && ++rounds_[step_] > kMostRounds)
    fail(ErrorCode::limit_exceeded, "run: a loop has not ended after {} rounds", kMostRounds);
  for (; step_ < next; ++step_) {
    rounds_[step_] = 0;
    for (const std::size_t slot : spent_[step_]) slots_[slot].reset();
  }
  step_ = next;
}

bool ScriptRun::advance(std::int64_t work, const Executable::PassRunner& runner, const Listener& listener) {
  for (bool has_drawn = false; step_ < script_.steps.size();) {
    const Step& step = script_.steps[step_];
    if (has_drawn && work <= 0) return false;
    if (step.action != Script::Action::run) {
      go_to(decide(step) ? step.target : step_ + 1);
      continue;
    }
    if (!run_) {
      if (listener) listener(step.target);
      run_.emplace(segments_[step.target].start(held_in(step.from)));
      work_left_ = segments_[step.target].work();
    }
    const bool is_drawn = run_->advance(work, runner);
    const std::int64_t used = std::clamp<std::int64_t>(work, 0, work_left_);
    work_left_ -= used;
    work -= used;
    if (!is_drawn) return false;
    for (std::size_t i = 0; i < step.to.size(); ++i) slots_[step.to[i]] = run_->output(i);
    run_.reset();
    has_drawn = true;
    go_to(step_ + 1);
  }
  return true;
}

NodePtr ScriptRun::output(std::size_t output) const {
  const Script::Result& result = script_.results[output];
  const NodePtr& node = held_in(result.slot);
  return result.count ? without_padding(node, result.axis, integer_in(*result.count)) : node;
}

}  // namespace gltensor::runtime
