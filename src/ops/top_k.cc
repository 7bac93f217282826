// The best elements along an axis, built from reductions and maps. Equal ones keep their order.
#include <bit>

#include "gltensor/runtime/reductions.h"
#include "ops/statistics.h"

namespace gltensor {
namespace {

using namespace ops;

/// Integers in the same order, which are far cheaper to compare.
NodePtr sort_keys(const Call& op, const NodePtr& x) {
  if (!is_floating(x->type)) return x;
  const auto key = [&](Recorder& recorder, const Exprs& at) {
    return sort_key(recorder.load(x, at), x->type, false, Nans::highest)[0];
  };
  return op.map(sizes_of(x->shape), DataType::int32, key, Form::stored);
}

Exprs with_coordinate(Exprs at, int axis, Expr position) {
  at[axis] = position;
  return at;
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
      const Expr theirs =
          recorder.load(order, with_coordinate(at, axis_, call(Op::bit_xor, place, recorder.parameter(distance))));
      const auto is_clear = [&](std::int64_t bit) {
        return equals(call(Op::bit_and, place, recorder.parameter(bit)), 0);
      };
      const Expr wants_earlier = equals(is_clear(distance), is_clear(run));
      return select(equals(wants_earlier, precedes(recorder, at, mine, theirs)), mine, theirs);
    };
    return op_.map(sizes_, DataType::int64, element, Form::stored);
  }

  Expr precedes(Recorder& recorder, const Exprs& at, Expr first, Expr second) const {
    const Expr a = recorder.load(keys_, with_coordinate(at, axis_, descending_ ? second : first));
    const Expr b = recorder.load(keys_, with_coordinate(at, axis_, descending_ ? first : second));
    const Expr both_real = max(first, second) < keys_->shape[axis_];
    return select(both_real && !equals(a, b), a < b, first < second);
  }

  Call op_;
  NodePtr keys_;
  int axis_;
  bool descending_;
  Sizes sizes_;
};

/// The positions of the best `k` of each group of neighbours, in order. An element's rank is the number of those in its
/// group that come before it.
NodePtr best_of_groups(const Call& op, const NodePtr& keys, int axis, std::int64_t group, std::int64_t k,
                       bool descending) {
  const std::int64_t length = keys->shape[axis];
  const auto comes_before = [&](Recorder& recorder, const Exprs& at, const Exprs& counters) {
    const Expr other = quotient(at[axis], group) * group + counters[0];
    const Expr mine = recorder.load(keys, at);
    const Expr theirs = recorder.load(keys, with_coordinate(at, axis, other));
    const Expr wins = descending ? theirs > mine : theirs < mine;
    return select(other < length && (wins || (equals(theirs, mine) && other < at[axis])), 1, recorder.integer(0));
  };
  const NodePtr ranks = graph::reduce({op.name(), keys->shape, DataType::int32}, Op::add, {group}, comes_before);

  Sizes sizes = sizes_of(keys->shape);
  sizes[axis] = length / group * k + std::min(length % group, k);
  const auto position_if_wanted = [&](Recorder& recorder, const Exprs& at, const Exprs& counters) {
    const Expr position = quotient(at[axis], k) * group + counters[0];
    const Expr rank = recorder.load(ranks, with_coordinate(at, axis, position));
    return select(position < length && equals(rank, remainder(at[axis], k)), position, 0);
  };
  return graph::reduce({op.name(), Shape(sizes), DataType::int64}, Op::maximum, {group}, position_if_wanted);
}

/// Each round keeps a quarter of the candidates at most, so the work is linear in their number.
Tensor select_in_rounds(const Call& op, NodePtr keys, int axis, std::int64_t k, bool descending) {
  constexpr std::int64_t kSmallestGroup = 32;
  for (Tensor positions;;) {
    const std::int64_t length = keys->shape[axis];
    const std::int64_t group = std::min(length, std::max(kSmallestGroup, 4 * k));
    const Tensor best = tensor(best_of_groups(op, keys, axis, group, k, descending));
    positions = positions ? gather_elements(positions, best, axis) : best;
    if (group == length) return positions;
    keys = graph::copy_of(op.node(gather_elements(tensor(keys), best, axis)), Form::stored);
  }
}

/// One sweep, which carries the best `k` so far.
Tensor select_by_tuple(const Call& op, const NodePtr& values, int axis, int k, bool descending) {
  const int words = key_words(values->type) + 1;
  const Statistics statistics(op, values, axis);
  const NodePtr best =
      statistics.accumulate(first_entries(k, words), DataType::int32, [&](Expr value, const Exprs& at) {
        Exprs entry = sort_key(value, values->type, descending, Nans::highest);
        entry.push_back(at[axis]);
        return first_entries_of(entry, k);
      });
  Sizes sizes = sizes_of(values->shape);
  sizes[axis] = k;
  return tensor(op.map(sizes, DataType::int64, [&](Recorder& recorder, Exprs at) {
    const Expr member = at[axis] * words + (words - 1);
    at.erase(at.begin() + axis);
    at.insert(at.begin(), member);
    return clamp(recorder.load(best, at), 0, values->shape[axis] - 1);
  }));
}

Tensor best_positions(const Call& op, const NodePtr& values, int axis, std::int64_t k, bool largest) {
  // Past the first a shader is too long, and past the second, sorting the whole axis is less work.
  constexpr std::int64_t kMostForTuple = 6;
  constexpr std::int64_t kMostForRounds = 64;
  if (k > 0 && k <= kMostForTuple) return select_by_tuple(op, values, axis, static_cast<int>(k), largest);
  const NodePtr keys = sort_keys(op, values);
  if (k > 0 && k <= kMostForRounds) return select_in_rounds(op, keys, axis, k, largest);
  return slice(tensor(Sorter(op, keys, axis, largest).run()), {.axis = axis, .stop = k});
}

}  // namespace

TopK top_k(const Tensor& x, std::int64_t k, const TopKOptions& options) {
  const Call op("top_k");
  const NodePtr values = materialized(op.node(x, Accepts::numbers));
  const int axis = op.axis(options.axis, values->shape);
  if (k < 0 || k > values->shape[axis])
    op.fail(ErrorCode::invalid_argument, "axis {} of {} has no {} elements to take", axis, values->shape, k);
  const Tensor indices = best_positions(op, values, axis, k, options.largest);
  return {gather_elements(tensor(values), indices, axis), indices};
}

}  // namespace gltensor
