// Accumulators of several members, which find in one pass over a tensor what would otherwise take one for each.
#pragma once

#include "ops/support.h"

namespace gltensor::ops {

using graph::State;

/// A count, a mean, and the sum of squared distances from it. Unlike a sum of squares, that does not cancel.
graph::Tuple moments();
State moments_of(Expr value);

/// A maximum, and the sum of `exp(x - maximum)`. With an infinite maximum, the sum is only known not to be
/// negative.
graph::Tuple exponentials();
State exponentials_of(Expr value);

/// The first `count` of some entries, in order. An entry is `words` integers, which compare as a dictionary's letters
/// do. Its last is a position, which tells it from all others.
graph::Tuple first_entries(int count, int words);
State first_entries_of(Exprs entry, int count);

/// Where a NaN stands in an order.
enum class Nans { highest, first };
/// Integers that compare as the values do, or the other way round. The two zeros are equal.
Exprs sort_key(Expr value, DataType type, bool descending, Nans nans);
constexpr int key_words(DataType type) { return type == DataType::int64 ? 2 : 1; }

/// The members at one place of a tensor whose first axis counts them.
State load_members(Recorder& recorder, const NodePtr& tuples, Exprs place);
/// Such a tensor in float32, from another.
NodePtr map_members(const NodePtr& tuples, int members, const std::function<State(const State&)>& function);

}  // namespace gltensor::ops
