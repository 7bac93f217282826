#include "model/script_writer.h"

#include <algorithm>

#include "graph/fold.h"
#include "model/scope.h"
#include "runtime/access.h"

namespace gltensor::model {

using runtime::Access;

Tensor ScriptWriter::new_slot(const Shape& shape, DataType type) {
  Tensor placeholder = Access::placeholder(shape, type);
  slots_[Access::node(placeholder)] = script_.slots++;
  return placeholder;
}

ScriptWriter::Tensors ScriptWriter::slots_like(const Tensors& tensors) {
  Tensors made;
  for (const Tensor& x : tensors) made.push_back(new_slot(x.shape(), x.type()));
  return made;
}

Tensor ScriptWriter::in_slot(const Tensor& x) {
  const graph::NodePtr& node = Access::node(x);
  if (node->as<graph::Placeholder>()) return x;
  if (const auto known = computed_.find(node); known != computed_.end()) return known->second;
  if (has_host_values(*node)) {
    script_.constants.push_back({script_.slots, x.shape(), graph::fold(node)});
    return computed_[node] = new_slot(x.shape(), x.type());
  }
  // What a layer has recorded between two segments. A run would compute it when it is needed, with nothing rounded.
  const Tensors inputs = placeholders_under({x});
  const Tensor result = run(plan_.add_segment(inputs, {x}, true), inputs, {x})[0];
  return computed_[node] = result;
}

std::vector<std::size_t> ScriptWriter::slots_of(const Tensors& tensors) {
  std::vector<std::size_t> slots;
  for (const Tensor& x : tensors) slots.push_back(slot_of(x));
  return slots;
}

std::size_t ScriptWriter::slot_of(const Tensor& x) { return slots_.at(Access::node(in_slot(x))); }

std::size_t ScriptWriter::add_step(Action action, std::size_t target, const Tensors& from, const Tensors& to) {
  compiler::Script::Step step{action, target, slots_of(from), slots_of(to)};
  script_.steps.push_back(std::move(step));
  return script_.steps.size() - 1;
}

void ScriptWriter::move(const Tensors& from, const Tensors& to) {
  const auto is_alike = [](const Tensor& a, const Tensor& b) { return a.shape() == b.shape() && a.type() == b.type(); };
  if (!std::equal(from.begin(), from.end(), to.begin(), to.end(), is_alike))
    throw Undecided();  // NOLINT(hicpp-exception-baseclass)
  add_step(Action::move, 0, from, to);
}

ScriptWriter::Tensors ScriptWriter::run(std::size_t segment, const Tensors& inputs, const Tensors& outputs) {
  Tensors results = slots_like(outputs);
  add_step(Action::run, segment, inputs, results);
  return results;
}

ScriptWriter::Tensors ScriptWriter::branch(const Tensor& condition, const std::function<Tensors()>& then,
                                           const std::function<Tensors()>& otherwise) {
  const std::size_t to_otherwise = add_step(Action::jump, 0, {condition});
  const auto before = computed_;
  const Tensors first = then();
  Tensors results = slots_like(first);
  move(first, results);
  const std::size_t to_end = add_step(Action::jump, 0);
  land_here(to_otherwise);
  computed_ = before;
  const Tensors second = otherwise();
  move(second, results);
  land_here(to_end);
  computed_ = before;
  // A list of sizes that both give can still decide a shape.
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (is_constant(first[i]) && is_constant(second[i]) &&
        graph::fold(Access::node(first[i]))->bytes() == graph::fold(Access::node(second[i]))->bytes())
      results[i] = first[i];
  }
  return results;
}

ScriptWriter::Tensors ScriptWriter::repeat(std::int64_t first, const Tensor& most, const Tensors& state,
                                           const Round& round) {
  const Tensor counter = new_slot({}, DataType::int64);
  move({Tensor::constant({}, {first - 1})}, {counter});
  Tensors carried = slots_like(state);
  move(state, carried);
  const std::size_t start = add_step(Action::count, 0, {counter, most}, {counter});
  const std::size_t test = add_step(Action::jump, 0, {carried.back()});
  const auto before = computed_;
  move(round(counter, {carried.begin(), carried.end() - 1}), carried);
  add_step(Action::jump, start);
  land_here(start);
  land_here(test);
  computed_ = before;
  carried.pop_back();
  return carried;
}

void ScriptWriter::add_result(const Tensor& x, const Tensor& count, int axis) {
  const compiler::Script::Result result{slot_of(x), count ? std::optional(slot_of(count)) : std::nullopt, axis};
  script_.results.push_back(result);
}

}  // namespace gltensor::model
