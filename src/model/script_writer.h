// The script of a saved plan, from the calls that a run would make. A placeholder stands for what each slot will hold.
#pragma once

#include <functional>
#include <unordered_map>

#include "graph/node.h"
#include "saved/plan_writer.h"

namespace gltensor::model {

class ScriptWriter {
 public:
  using Tensors = std::vector<Tensor>;
  /// From the number of a round and the state, to the next state and then whether there is to be another round.
  using Round = std::function<Tensors(const Tensor& round, const Tensors& state)>;

  /// It adds segments to `plan` for the work between those that it is told to run.
  explicit ScriptWriter(saved::PlanWriter& plan) : plan_(plan) {}

  /// The first are the plan's inputs.
  Tensor new_slot(const Shape& shape, DataType type);
  /// A slot that holds those values.
  Tensor in_slot(const Tensor& x);
  /// `outputs` are what the segment was recorded with.
  Tensors run(std::size_t segment, const Tensors& inputs, const Tensors& outputs);

  // These two throw `Undecided` unless the tensors on either path have the same shapes.
  Tensors branch(const Tensor& condition, const std::function<Tensors()>& then,
                 const std::function<Tensors()>& otherwise);
  /// Goes on from the round `first` up to `most`. The last of `state` says whether to, and is not returned.
  Tensors repeat(std::int64_t first, const Tensor& most, const Tensors& state, const Round& round);

  /// `count` is how much of that axis is not padding, if any is.
  void add_result(const Tensor& x, const Tensor& count, int axis);
  compiler::Script take() { return std::move(script_); }

 private:
  using Action = compiler::Script::Action;

  std::size_t slot_of(const Tensor& x);
  std::vector<std::size_t> slots_of(const Tensors& tensors);
  Tensors slots_like(const Tensors& tensors);
  /// Returns its number.
  std::size_t add_step(Action action, std::size_t target, const Tensors& from = {}, const Tensors& to = {});
  void land_here(std::size_t jump) { script_.steps[jump].target = script_.steps.size(); }
  void move(const Tensors& from, const Tensors& to);

  saved::PlanWriter& plan_;
  compiler::Script script_;
  std::unordered_map<graph::NodePtr, std::size_t> slots_;  // of placeholders and constants
  std::unordered_map<graph::NodePtr, Tensor> computed_;    // what every path to here has put in a slot
};

}  // namespace gltensor::model
