#include "ops/statistics.h"

#include <utility>

namespace gltensor::ops {

Statistics::Statistics(const Call& op, NodePtr x, const Ints& axes)
    : op_(op), x_(std::move(x)), kept_(sizes_of(x_->shape)) {
  const std::vector<bool> listed = op.axis_set(axes, x_->shape);
  for (int axis = 0; axis < count_of(listed); ++axis) {
    if (!listed[axis] && !axes.values().empty()) continue;
    axes_.push_back(axis);
    kept_[axis] = 1;
  }
}

Sizes Statistics::loops() const {
  Sizes extents;
  for (const int axis : axes_) extents.push_back(x_->shape[axis]);
  return extents;
}

template <class T>
std::vector<T> Statistics::others(std::vector<T> all) const {
  for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) all.erase(all.begin() + *axis);
  return all;
}

std::int64_t Statistics::count() const { return product_of(loops()); }

NodePtr Statistics::reduce(Op combine, DataType type, const Summand& summand) const {
  const auto body = [&](Recorder& recorder, Exprs at, const Exprs& counters) {
    for (std::size_t i = 0; i < axes_.size(); ++i) at[axes_[i]] = counters[i];
    return summand(recorder, recorder.load(x_, at), at);
  };
  return graph::reduce({op_.name(), Shape(kept_), type, true}, combine, loops(), body);
}

NodePtr Statistics::reduce(Op combine) const {
  return reduce(combine, accumulator_type(x_->type),
                [](Recorder& /*recorder*/, Expr value, const Exprs& /*at*/) { return value; });
}

NodePtr Statistics::mean() const {
  const DataType type = !is_floating(x_->type) && size_of(x_->type) < 4 ? DataType::int32 : accumulator_type(x_->type);
  const NodePtr sum =
      reduce(Op::add, type, [](Recorder& /*recorder*/, Expr value, const Exprs& /*at*/) { return value; });
  return derive({sum}, type, [&](const Exprs& v) { return v[0] / count(); });
}

NodePtr Statistics::accumulate(graph::Tuple tuple, DataType type, const StateOf& state_of) const {
  Sizes sizes = others(kept_);
  sizes.insert(sizes.begin(), std::ssize(tuple.empty));
  const auto body = [&](Recorder& recorder, const Exprs& at, const Exprs& counters) {
    Exprs element(at.begin() + 1, at.end());
    for (std::size_t i = 0; i < axes_.size(); ++i) element.insert(element.begin() + axes_[i], counters[i]);
    return member_at(at, state_of(recorder.load(x_, element), element));
  };
  return graph::reduce({op_.name(), op_.shape(sizes), type, true}, graph::Combiner(std::move(tuple)), loops(), body);
}

State Statistics::members(Recorder& recorder, const NodePtr& tuples, Exprs at) const {
  return load_members(recorder, tuples, others(std::move(at)));
}

NodePtr Statistics::from_members(const NodePtr& tuples, DataType type,
                                 const std::function<Expr(const State&)>& function) const {
  return graph::map({op_.name(), Shape(kept_), type, true}, [&](Recorder& recorder, const Exprs& at) {
    return graph::as_type(function(members(recorder, tuples, at)), type);
  });
}

NodePtr Statistics::derive(const std::vector<NodePtr>& statistics, DataType type,
                           const std::function<Expr(const Exprs&)>& function) const {
  return graph::map({op_.name(), Shape(kept_), type, true}, [&](Recorder& recorder, const Exprs& at) {
    Exprs values;
    for (const NodePtr& statistic : statistics) values.push_back(recorder.load(statistic, at));
    return graph::as_type(function(values), type);
  });
}

Tensor Statistics::finish(const NodePtr& statistic, DataType type, bool keep_dims) const {
  const NodePtr typed =
      statistic->type == type ? statistic : derive({statistic}, type, [](const Exprs& v) { return v[0]; });
  return tensor(graph::reshaped(typed, Shape(keep_dims ? kept_ : others(kept_))));
}

}  // namespace gltensor::ops
