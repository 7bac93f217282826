#include "ops/tuples.h"

#include <cmath>

namespace gltensor::ops {
namespace {

using States = std::span<const State>;

/// An element's state has many ones and zeros.
Expr times(Expr factor, Expr value) { return factor.known() == from_float(1) ? value : factor * value; }

Expr sum_over(States states, const std::function<Expr(const State&)>& summand) {
  std::vector<State> summands;
  for (const State& state : states) {
    if (const Expr value = summand(state); value.known() != 0 || summands.empty()) summands.push_back({value});
  }
  return graph::Combiner(Op::add).merge(summands)[0];
}

State merge_moments(States states) {
  const Expr count = sum_over(states, [](const State& state) { return state[0]; });
  // About the first mean that there is, so that the mean of equal values is exact, and a long one takes small steps.
  const Expr first = states[0][0];
  const Expr origin = first.known() ? states[first.known() == 0 ? 1 : 0][1]
                                    : select(call(Op::plain_less, first, 1), states[1][1], states[0][1]);
  const Expr excess = sum_over(states.subspan(1), [&](const State& state) {
    return state[1].id == origin.id ? like(origin, 0) : times(state[0], state[1] - origin);
  });
  const Expr mean = origin + excess * call(Op::reciprocal, max(count, 1));
  return {count, mean, sum_over(states, [&](const State& state) {
            const Expr distance = state[1] - mean;
            const Expr square = times(state[0], distance) * distance;
            return state[2].known() == 0 ? square : state[2] + square;
          })};
}

State merge_exponentials(States states) {
  // A NaN reaches the sum, whether or not it becomes the maximum.
  Expr top = states[0][0];
  for (const State& state : states.subspan(1)) top = select(call(Op::plain_less, top, state[0]), state[0], top);
  const Expr shift = select(call(Op::is_inf, top), 0, top);
  return {top,
          sum_over(states, [&](const State& state) { return times(state[1], call(Op::decay, state[0] - shift)); })};
}

Expr comes_before(std::span<const Expr> a, std::span<const Expr> b) {
  if (a.size() == 1) return a[0] < b[0];
  return a[0] < b[0] || (equals(a[0], b[0]) && comes_before(a.subspan(1), b.subspan(1)));
}

State merge_entries(States states, std::size_t words) {
  State best = states[0];
  for (const State& state : states.subspan(1)) {
    // Each entry follows those before it in its own list, so it need not be tried in their places.
    for (std::size_t own = 0; own < state.size() && state[own + words - 1].known() != INT32_MAX; own += words) {
      const std::span entry = std::span(state).subspan(own, words);
      Exprs pushed(entry.begin(), entry.end());
      for (std::size_t place = own; place < best.size(); place += words) {
        const Expr yields = comes_before(entry, std::span(best).subspan(place, words));
        for (std::size_t i = 0; i < words; ++i) {
          const Expr old = std::exchange(best[place + i], select(yields, pushed[i], best[place + i]));
          pushed[i] = select(yields, old, entry[i]);
        }
      }
    }
  }
  return best;
}

}  // namespace

graph::Tuple moments() { return {"moments", {0, 0, 0}, merge_moments}; }
State moments_of(Expr value) { return {like(value, 1), value, like(value, 0)}; }

graph::Tuple exponentials() { return {"exponentials", {from_float(-HUGE_VALF), 0}, merge_exponentials}; }
State exponentials_of(Expr value) { return {value, like(value, 1)}; }

graph::Tuple first_entries(int count, int words) {
  return {"first entries", std::vector<Scalar>(static_cast<std::size_t>(count) * words, INT32_MAX),
          [words](States states) { return merge_entries(states, words); }};
}

State first_entries_of(Exprs entry, int count) {
  entry.resize(entry.size() * count, entry[0].builder->integer(INT32_MAX));
  return entry;
}

Exprs sort_key(Expr value, DataType type, bool descending, Nans nans) {
  if (is_floating(type)) {
    const Expr bits = call(Op::float_bits, value);
    const Expr size = call(Op::bit_and, bits, INT32_MAX);
    const Expr number = descending ? select(bits < 0, size, -size) : select(bits < 0, -size, size);
    return {select(call(Op::is_nan, value), descending || nans == Nans::first ? -INT32_MAX : INT32_MAX, number)};
  }
  Exprs words{value};
  // With its first bit turned, the low word compares as an int does.
  if (type == DataType::int64)
    words = {call(Op::high_word, value), call(Op::bit_xor, call(Op::wrap_int32, value), INT32_MIN)};
  for (Expr& word : words) word = descending ? call(Op::bit_xor, word, -1) : word;
  return words;
}

State load_members(Recorder& recorder, const NodePtr& tuples, Exprs place) {
  State members;
  place.insert(place.begin(), Expr{});
  for (std::int64_t member = 0; member < tuples->shape[0]; ++member) {
    place[0] = recorder.integer(member);
    members.push_back(recorder.load(tuples, place));
  }
  return members;
}

NodePtr map_members(const NodePtr& tuples, int members, const std::function<State(const State&)>& function) {
  Sizes sizes = sizes_of(tuples->shape);
  sizes[0] = members;
  return graph::map({tuples->name, Shape(sizes), DataType::float32, true}, [&](Recorder& recorder, const Exprs& at) {
    return member_at(at, function(load_members(recorder, tuples, {at.begin() + 1, at.end()})));
  });
}

}  // namespace gltensor::ops
