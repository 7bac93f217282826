#include "gltensor/runtime/reductions.h"

#include <cmath>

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

Tensor position_of(const Call& op, bool largest, const Tensor& x, int axis, const ArgOptions& options) {
  const Statistics statistics(op, op.node(x, Accepts::numbers), axis);
  axis = op.axis(axis, x.shape());
  const std::int64_t last = statistics.count() - 1;
  if (last < 0) op.fail(ErrorCode::shape_mismatch, "axis {} of {} is empty", axis, x.shape());
  const auto in_order = [&](Expr position) { return options.last ? last - position : position; };
  const auto entry = [&](Expr value, const Exprs& at) {
    Exprs words = sort_key(value, x.type(), largest, Nans::first);
    words.push_back(in_order(at[axis]));
    return words;
  };
  const NodePtr best = statistics.accumulate(first_entries(1, key_words(x.type()) + 1), DataType::int32, entry);
  const auto position = [&](const State& words) { return in_order(clamp(words.back(), 0, last)); };
  return statistics.finish(statistics.from_members(best, DataType::int64, position), DataType::int64,
                           options.keep_dims);
}

NodePtr exponentials_over(const Statistics& statistics) {
  return statistics.accumulate(exponentials(), DataType::float32,
                               [](Expr value, const Exprs& /*at*/) { return exponentials_of(value); });
}

/// `finish(x - maximum, summary(sum))`, where the sum is of `exp(x - maximum)`.
Tensor normalize_exponentials(std::string_view name, const Tensor& x, int axis, Expr (*summary)(Expr sum),
                              Expr (*finish)(Expr below, Expr summary)) {
  const Statistics statistics = over(name, x, Accepts::floats, axis);
  const NodePtr rows = map_members(exponentials_over(statistics), 2, [&](const State& found) {
    return State{found[0], select(call(Op::is_inf, found[0]), NAN, summary(found[1]))};
  });
  return tensor(Call(name).map(sizes_of(x.shape()), x.type(), [&](Recorder& recorder, const Exprs& at) {
    const Expr value = recorder.load(statistics.input(), at);
    const State row = statistics.members(recorder, rows, at);
    return finish(value - row[0], row[1]);
  }));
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
  const NodePtr found = statistics.accumulate(moments(), DataType::float32,
                                              [](Expr value, const Exprs& /*at*/) { return moments_of(value); });
  const auto spread = [&](const State& members) { return members[2] / statistics.count(); };
  return statistics.finish(statistics.from_members(found, DataType::float32, spread), x.type(), options.keep_dims);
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
  const NodePtr total = statistics.from_members(exponentials_over(statistics), x.type(),
                                                [](const State& found) { return call(Op::log, found[1]) + found[0]; });
  return statistics.finish(total, x.type(), options.keep_dims);
}

Tensor softmax(const Tensor& x, int axis) {
  return normalize_exponentials(
      "softmax", x, axis, [](Expr sum) { return 1 / sum; },
      [](Expr below, Expr share) { return call(Op::decay, below) * share; });
}

Tensor log_softmax(const Tensor& x, int axis) {
  return normalize_exponentials(
      "log_softmax", x, axis, [](Expr sum) { return call(Op::log, sum); },
      [](Expr below, Expr excess) { return below - excess; });
}

Tensor argmax(const Tensor& x, int axis, const ArgOptions& options) {
  return position_of(Call("argmax"), true, x, axis, options);
}
Tensor argmin(const Tensor& x, int axis, const ArgOptions& options) {
  return position_of(Call("argmin"), false, x, axis, options);
}

}  // namespace gltensor
