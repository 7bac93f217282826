// One run of a script. It needs the context current.
#pragma once

#include <deque>

#include "runtime/segment_plan.h"

namespace gltensor::runtime {

class ScriptRun {
 public:
  /// Is told of each segment before it starts.
  using Listener = std::function<void(std::size_t segment)>;

  /// The script and the segments must outlive it.
  ScriptRun(const compiler::Script& script, std::deque<SegmentPlan>& segments, std::vector<graph::NodePtr> inputs);

  /// Draws up to `work`, and returns whether the script has ended. It waits for each value that decides a jump. Throws
  /// `limit_exceeded` for a loop that seems endless.
  bool advance(std::int64_t work, const Executable::PassRunner& runner, const Listener& listener);
  /// One that has padding is read, and cut on the host.
  [[nodiscard]] graph::NodePtr output(std::size_t output) const;

 private:
  using Step = compiler::Script::Step;

  [[nodiscard]] const graph::NodePtr& held_in(std::size_t slot) const;
  [[nodiscard]] std::vector<graph::NodePtr> held_in(const std::vector<std::size_t>& slots) const;
  [[nodiscard]] std::int64_t integer_in(std::size_t slot) const;
  /// Takes a step that draws nothing, and returns whether it jumps.
  bool decide(const Step& step);
  void go_to(std::size_t next);

  const compiler::Script& script_;
  std::deque<SegmentPlan>& segments_;
  std::vector<graph::NodePtr> slots_;
  std::vector<std::vector<std::size_t>> spent_;  // for each step, the slots that nothing after it needs
  std::vector<std::int64_t> rounds_;             // for each step, how often it has jumped back in a row
  std::size_t step_ = 0;
  std::optional<SegmentPlan::Run> run_;
  std::int64_t work_left_ = 0;  // of that run
};

}  // namespace gltensor::runtime
