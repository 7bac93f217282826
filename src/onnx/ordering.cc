#include "onnx/ordering.h"

#include <algorithm>

#include "core/format.h"

namespace gltensor::onnx {
namespace {

constexpr std::size_t kNoStep = SIZE_MAX;

struct PendingStep {
  std::size_t step;
  std::size_t next_input = 0;
};

[[noreturn]] void refuse_cycle(const std::vector<Step>& steps, const std::vector<PendingStep>& path,
                               std::size_t start) {
  constexpr std::size_t kMostNames = 8;
  std::vector<std::string> names{steps[start].label};
  for (auto at = path.rbegin(); at->step != start && names.size() < kMostNames; ++at)
    names.push_back(steps[at->step].label);
  fail(ErrorCode::bad_file, "the graph has a cycle, through {}", join(names));
}

}  // namespace

void sort_steps(Program& program) {
  std::vector<Step>& steps = program.steps;
  std::vector<std::size_t> producers(program.values.size(), kNoStep);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (const ValueId id : steps[i].outputs) {
      if (id != kOmitted) producers[id] = i;
    }
  }
  enum class State { unseen, open, placed };
  std::vector<State> states(steps.size(), State::unseen);
  std::vector<Step> order;
  std::vector<PendingStep> path;
  const auto visit = [&](std::size_t step) {
    if (step == kNoStep || states[step] == State::placed) return;
    if (states[step] == State::open) refuse_cycle(steps, path, step);
    states[step] = State::open;
    path.push_back({step});
  };
  for (std::size_t root = 0; root < steps.size(); ++root) {
    for (visit(root); !path.empty();) {
      PendingStep& top = path.back();
      if (top.next_input < steps[top.step].inputs.size()) {
        const ValueId id = steps[top.step].inputs[top.next_input++];
        if (id != kOmitted) visit(producers[id]);
        continue;
      }
      states[top.step] = State::placed;
      order.push_back(std::move(steps[top.step]));
      path.pop_back();
    }
  }
  steps = std::move(order);
}

void trace_uses(Program& program) {
  for (const ValueId id : program.output_values) {
    program.values[id].last_step = program.steps.size();
    ++program.values[id].readers;
  }
  std::vector<bool> on_host(program.values.size());
  for (std::size_t index = program.steps.size(); index-- > 0;) {
    const Step& step = program.steps[index];
    const bool feeds_host = std::any_of(step.outputs.begin(), step.outputs.end(),
                                        [&](ValueId id) { return id != kOmitted && on_host[id]; });
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      const ValueId id = step.inputs[i];
      if (id == kOmitted) continue;
      Value& value = program.values[id];
      value.last_step = std::max(value.last_step, index);
      const InputRule::Use use = step.op->input(i)->use;
      if (use == InputRule::Use::shape_only) continue;
      value.readers += step.outputs.size();
      if (feeds_host || use == InputRule::Use::host_values) on_host[id] = true;
    }
  }
  for (std::size_t i = 0; i < program.inputs.size(); ++i) program.inputs[i].decides_shapes = on_host[i];
}

}  // namespace gltensor::onnx
