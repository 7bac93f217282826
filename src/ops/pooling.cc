#include "ops/window.h"

namespace gltensor {
namespace {

using namespace ops;

using Summand = std::function<Expr(Recorder& recorder, const Exprs& at, const Exprs& source)>;

NodePtr pool(const Call& op, const NodePtr& x, const SlidingWindow& window, Op combine, DataType type, bool keeps_fp32,
             const Summand& summand) {
  const auto body = [&](Recorder& recorder, const Exprs& at, const Exprs& offsets) {
    const SlidingWindow::Tap tap = window.tap(at, offsets);
    return select(tap.inside, summand(recorder, at, tap.at), graph::identity_of(recorder, combine, type));
  };
  const graph::Result result{op.name(), op.shape(window.output(x->shape[1])), type, keeps_fp32};
  return graph::reduce(result, combine, window.geometry().size, body, {.lanes = x->shape[1] > 1 ? 1 : -1});
}

/// Whether `value` is the extremum `best` of some values, which is NaN if any of them is.
Expr attains(Expr value, Expr best) {
  return value.kind() == Kind::floating ? equals(value, best) || call(Op::is_nan, value) : equals(value, best);
}

NodePtr maxima(const Call& op, const NodePtr& x, const SlidingWindow& window, bool keeps_fp32) {
  return pool(op, x, window, Op::maximum, x->type, keeps_fp32,
              [&](Recorder& recorder, const Exprs& /*at*/, const Exprs& source) { return recorder.load(x, source); });
}

}  // namespace

Tensor max_pool(const Tensor& x, const Ints& window, const PoolOptions& options) {
  const Call op("max_pool");
  const NodePtr node = op.node(x, Accepts::numbers, 3, 5);
  return tensor(maxima(op, node, {op, node->shape, window.values(), options}, node->keeps_fp32));
}

Tensor max_pool_indices(const Tensor& x, const Ints& window, const PoolOptions& options) {
  const Call op("max_pool_indices");
  const NodePtr node = materialized(op.node(x, Accepts::numbers, 3, 5));
  const SlidingWindow sliding(op, node->shape, window.values(), options);
  // In float32, since a rounded maximum would equal none of the values.
  const NodePtr best = maxima(op, node, sliding, true);
  return tensor(pool(op, node, sliding, Op::minimum, DataType::int64, false,
                     [&](Recorder& recorder, const Exprs& at, const Exprs& source) {
                       const Expr value = recorder.load(node, source);
                       return select(attains(value, recorder.load(best, at)),
                                     flatten(recorder, source, graph::span_of(node->shape)), INT32_MAX);
                     }));
}

Tensor average_pool(const Tensor& x, const Ints& window, const PoolOptions& options) {
  const Call op("average_pool");
  const NodePtr node = op.node(x, Accepts::floats, 3, 5);
  const SlidingWindow sliding(op, node->shape, window.values(), options);
  // Each value is scaled before it is added, so that no sum is ever stored where halves would overflow.
  return tensor(pool(op, node, sliding, Op::add, node->type, node->keeps_fp32,
                     [&](Recorder& recorder, const Exprs& at, const Exprs& source) {
                       return recorder.load(node, source) * (1 / sliding.count(at, options.count_padding));
                     }));
}

}  // namespace gltensor
