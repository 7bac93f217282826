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

std::int64_t Statistics::count() const {
  std::int64_t count = 1;
  for (const int axis : axes_) count *= x_->shape[axis];
  return count;
}

NodePtr Statistics::reduce(Op combine, DataType type, const Summand& summand) const {
  Sizes loops;
  for (const int axis : axes_) loops.push_back(x_->shape[axis]);
  const auto body = [&](Recorder& recorder, Exprs at, const Exprs& counters) {
    for (std::size_t i = 0; i < axes_.size(); ++i) at[axes_[i]] = counters[i];
    return summand(recorder, recorder.load(x_, at), at);
  };
  return graph::reduce({op_.name(), Shape(kept_), type, true}, combine, loops, body);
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

NodePtr Statistics::variance(const NodePtr& mean) const {
  // About the mean, since the mean of squares less the squared mean cancels.
  const NodePtr sum = reduce(Op::add, DataType::float32, [&](Recorder& recorder, Expr value, const Exprs& at) {
    const Expr distance = value - recorder.load(mean, at);
    return distance * distance;
  });
  return derive({sum}, DataType::float32, [&](const Exprs& v) { return v[0] / count(); });
}

NodePtr Statistics::sum_of_exp(const NodePtr& shift) const {
  return reduce(Op::add, DataType::float32, [&](Recorder& recorder, Expr value, const Exprs& at) {
    return call(Op::exp, value - recorder.load(shift, at));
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
  Sizes sizes = kept_;
  for (auto axis = axes_.rbegin(); !keep_dims && axis != axes_.rend(); ++axis) sizes.erase(sizes.begin() + *axis);
  return tensor(graph::reshaped(typed, Shape(sizes)));
}

}  // namespace gltensor::ops
