// Running sums, built from reductions and maps.
#include "gltensor/runtime/elementwise.h"
#include "gltensor/runtime/reductions.h"
#include "ops/support.h"

namespace gltensor {
namespace {

using namespace ops;

constexpr std::int64_t kScanBlock = 32;

/// Each element sums its own block up to itself, and adds the running sum of the blocks before, found the same way.
NodePtr running_sum(const Call& op, const NodePtr& x, int axis, bool exclusive, DataType type) {
  const std::int64_t length = x->shape[axis];
  const std::int64_t block = std::min(length, kScanBlock);
  const auto sum_in_blocks = [&](const Sizes& sizes, DataType sum_type, const auto& start_of, const auto& end_of) {
    const auto body = [&](Recorder& recorder, Exprs at, const Exprs& counters) {
      const Expr end = end_of(at[axis]);
      at[axis] = start_of(at[axis]) + counters[0];
      return select(at[axis] < end, recorder.load(x, at), 0);
    };
    return graph::reduce({op.name(), Shape(sizes), sum_type, true}, Op::add, {block}, body);
  };
  Sizes sizes = sizes_of(x->shape);
  NodePtr within = sum_in_blocks(
      sizes, length == block ? type : accumulator_type(type), [&](Expr i) { return quotient(i, block) * block; },
      [&](Expr i) { return exclusive ? i : i + 1; });
  if (length == block) return within;

  sizes[axis] = ceil_div(length, block);
  const NodePtr totals = sum_in_blocks(
      sizes, accumulator_type(type), [&](Expr b) { return b * block; }, [&](Expr b) { return like(b, length); });
  const NodePtr before = running_sum(op, totals, axis, true, totals->type);
  return graph::map({op.name(), x->shape, type, true}, [&](Recorder& recorder, Exprs at) {
    const Expr own = recorder.load(within, at);
    at[axis] = quotient(at[axis], block);
    return graph::as_type(own + recorder.load(before, at), type);
  });
}

}  // namespace

Tensor cumsum(const Tensor& x, int axis, const CumsumOptions& options) {
  const Call op("cumsum");
  axis = op.axis(axis, op.node(x, Accepts::numbers)->shape);
  const Tensor sums =
      tensor(running_sum(op, op.node(options.reverse ? flip(x, axis) : x), axis, options.exclusive, x.type()));
  return options.reverse ? flip(sums, axis) : sums;
}

}  // namespace gltensor
