// Running sums and sorting, built from reductions and maps.
#include <bit>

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

/// Sorts positions along an axis with a bitonic network. Its passes differ only in parameters, so they share a program.
class Sorter {
 public:
  Sorter(const Call& op, NodePtr keys, int axis, bool descending)
      : op_(op), keys_(std::move(keys)), axis_(axis), descending_(descending), sizes_(sizes_of(keys_->shape)) {
    sizes_[axis] = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(sizes_[axis])));
  }

  /// Positions past the end of the keys fill the axis to a power of two, and sort last.
  [[nodiscard]] NodePtr run() const {
    NodePtr order =
        op_.map(sizes_, DataType::int64, [&](Recorder& /*recorder*/, const Exprs& at) { return at[axis_]; });
    for (std::int64_t run = 2; run <= sizes_[axis_]; run *= 2) {
      for (std::int64_t distance = run / 2; distance > 0; distance /= 2) order = exchange(order, run, distance);
    }
    return order;
  }

 private:
  NodePtr exchange(const NodePtr& order, std::int64_t run, std::int64_t distance) const {
    const auto element = [&](Recorder& recorder, const Exprs& at) {
      const Expr place = at[axis_];
      const Expr mine = recorder.load(order, at);
      const Expr theirs = recorder.load(order, moved(at, call(Op::bit_xor, place, recorder.parameter(distance))));
      const auto is_clear = [&](std::int64_t bit) {
        return equals(call(Op::bit_and, place, recorder.parameter(bit)), 0);
      };
      const Expr wants_earlier = equals(is_clear(distance), is_clear(run));
      return select(equals(wants_earlier, precedes(recorder, at, mine, theirs)), mine, theirs);
    };
    return op_.map(sizes_, DataType::int64, element, Form::stored);
  }

  [[nodiscard]] Exprs moved(Exprs at, Expr position) const {
    at[axis_] = position;
    return at;
  }

  Expr precedes(Recorder& recorder, const Exprs& at, Expr first, Expr second) const {
    const auto below = [](Expr a, Expr b) {
      return a.kind() == Kind::floating ? a < b || (call(Op::is_nan, b) && !call(Op::is_nan, a)) : a < b;
    };
    const Expr a = recorder.load(keys_, moved(at, descending_ ? second : first));
    const Expr b = recorder.load(keys_, moved(at, descending_ ? first : second));
    const Expr both_real = max(first, second) < keys_->shape[axis_];
    return select(both_real && (below(a, b) || below(b, a)), below(a, b), first < second);
  }

  Call op_;
  NodePtr keys_;
  int axis_;
  bool descending_;
  Sizes sizes_;
};

}  // namespace

Tensor cumsum(const Tensor& x, int axis, const CumsumOptions& options) {
  const Call op("cumsum");
  axis = op.axis(axis, op.node(x, Accepts::numbers)->shape);
  const Tensor sums =
      tensor(running_sum(op, op.node(options.reverse ? flip(x, axis) : x), axis, options.exclusive, x.type()));
  return options.reverse ? flip(sums, axis) : sums;
}

TopK top_k(const Tensor& x, std::int64_t k, const TopKOptions& options) {
  const Call op("top_k");
  const NodePtr keys = materialized(op.node(x, Accepts::numbers));
  const int axis = op.axis(options.axis, keys->shape);
  if (k < 0 || k > keys->shape[axis])
    op.fail(ErrorCode::invalid_argument, "axis {} of {} has no {} elements to take", axis, keys->shape, k);
  // The best one needs no sorting, unless a NaN has to lose.
  const Tensor indices = k == 1 && options.largest
                             ? argmax(tensor(keys), axis, {.keep_dims = true})
                             : slice(tensor(Sorter(op, keys, axis, options.largest).run()), {.axis = axis, .stop = k});
  return {gather_elements(tensor(keys), indices, axis), indices};
}

}  // namespace gltensor
