#include "gltensor/runtime/reductions.h"

#include "ops/statistics.h"

namespace gltensor {
namespace {

using namespace ops;

Statistics over(std::string_view name, const Tensor& x, Accepts accepts, const Ints& axes) {
  const Call op(name);
  return {op, op.node(x, accepts), axes};
}

Tensor plain(std::string_view name, Op combine, const Tensor& x, Accepts accepts, const Ints& axes,
             const ReduceOptions& options) {
  const Statistics statistics = over(name, x, accepts, axes);
  if (x.type() == DataType::boolean) combine = combine == Op::maximum ? Op::logical_or : Op::logical_and;
  return statistics.finish(statistics.reduce(combine), x.type(), options.keep_dims);
}

// Finds the best value, and then the first or last place that has it.
Tensor position_of(const Call& op, Op best_of, const Tensor& x, int axis, const ArgOptions& options) {
  const Statistics statistics(op, materialized(op.node(x, Accepts::numbers)), axis);
  axis = op.axis(axis, x.shape());
  if (statistics.count() == 0) op.fail(ErrorCode::shape_mismatch, "axis {} of {} is empty", axis, x.shape());
  const NodePtr best = statistics.reduce(best_of);
  const auto candidate = [&](Recorder& recorder, Expr value, const Exprs& at) {
    return select(attains(value, recorder.load(best, at)), at[axis], options.last ? 0 : statistics.count() - 1);
  };
  return statistics.finish(statistics.reduce(options.last ? Op::maximum : Op::minimum, DataType::int64, candidate),
                           DataType::int64, options.keep_dims);
}

}  // namespace

Tensor sum(const Tensor& x, const Ints& axes, const ReduceOptions& options) {
  return plain("sum", Op::add, x, Accepts::numbers, axes, options);
}
Tensor prod(const Tensor& x, const Ints& axes, const ReduceOptions& options) {
  return plain("prod", Op::multiply, x, Accepts::numbers, axes, options);
}
Tensor max(const Tensor& x, const Ints& axes, const ReduceOptions& options) {
  return plain("max", Op::maximum, x, Accepts::anything, axes, options);
}
Tensor min(const Tensor& x, const Ints& axes, const ReduceOptions& options) {
  return plain("min", Op::minimum, x, Accepts::anything, axes, options);
}

Tensor mean(const Tensor& x, const Ints& axes, const ReduceOptions& options) {
  const Statistics statistics = over("mean", x, Accepts::numbers, axes);
  return statistics.finish(statistics.mean(), x.type(), options.keep_dims);
}

Tensor variance(const Tensor& x, const Ints& axes, const ReduceOptions& options) {
  const Statistics statistics = over("variance", x, Accepts::floats, axes);
  return statistics.finish(statistics.variance(statistics.mean()), x.type(), options.keep_dims);
}

Tensor l2_norm(const Tensor& x, const Ints& axes, const ReduceOptions& options) {
  const Statistics statistics = over("l2_norm", x, Accepts::floats, axes);
  const NodePtr squares =
      statistics.reduce(Op::add, DataType::float32,
                        [](Recorder& /*recorder*/, Expr value, const Exprs& /*at*/) { return value * value; });
  const NodePtr root = statistics.derive({squares}, x.type(), [](const Exprs& v) { return call(Op::sqrt, v[0]); });
  return statistics.finish(root, x.type(), options.keep_dims);
}

Tensor log_sum_exp(const Tensor& x, const Ints& axes, const ReduceOptions& options) {
  const Statistics statistics = over("log_sum_exp", x, Accepts::floats, axes);
  // An infinite maximum cannot be subtracted from itself.
  const NodePtr shift = statistics.derive({statistics.reduce(Op::maximum)}, DataType::float32,
                                          [](const Exprs& v) { return select(call(Op::is_inf, v[0]), 0, v[0]); });
  const NodePtr total = statistics.derive({statistics.sum_of_exp(shift), shift}, x.type(),
                                          [](const Exprs& v) { return call(Op::log, v[0]) + v[1]; });
  return statistics.finish(total, x.type(), options.keep_dims);
}

Tensor softmax(const Tensor& x, int axis) {
  const Statistics statistics = over("softmax", x, Accepts::floats, axis);
  const NodePtr top = statistics.reduce(Op::maximum);
  const NodePtr share =
      statistics.derive({statistics.sum_of_exp(top)}, DataType::float32, [](const Exprs& v) { return 1 / v[0]; });
  return Call("softmax").elementwise({statistics.input(), top, share}, x.type(),
                                     [](const Exprs& v) { return call(Op::exp, v[0] - v[1]) * v[2]; });
}

Tensor log_softmax(const Tensor& x, int axis) {
  const Statistics statistics = over("log_softmax", x, Accepts::floats, axis);
  const NodePtr top = statistics.reduce(Op::maximum);
  const NodePtr excess = statistics.derive({statistics.sum_of_exp(top)}, DataType::float32,
                                           [](const Exprs& v) { return call(Op::log, v[0]); });
  return Call("log_softmax").elementwise({statistics.input(), top, excess}, x.type(), [](const Exprs& v) {
    return v[0] - v[1] - v[2];
  });
}

Tensor argmax(const Tensor& x, int axis, const ArgOptions& options) {
  return position_of(Call("argmax"), Op::maximum, x, axis, options);
}
Tensor argmin(const Tensor& x, int axis, const ArgOptions& options) {
  return position_of(Call("argmin"), Op::minimum, x, axis, options);
}

}  // namespace gltensor
