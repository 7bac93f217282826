#pragma once

#include <span>

#include "model/network.h"

namespace gltensor::model {

/// A loop whose length may depend on data.
struct Loop {
  Tensor most{};  ///< The rounds after which it ends anyway, if any.
  /// Whether to go on to that round, or no tensor if it is sure to. Once it has given one, the round must not matter.
  std::function<Tensor(std::int64_t round, Items& state)> condition;
  /// From the round's number, as an int64 scalar, and the state to the next state.
  std::function<Items(const Tensor& round, Items state)> step;
  bool lists_rounds = false;  ///< `step` also keeps something of each.
};

/// Watches over the rounds of a loop. A short one is written out, and a long one is one plan that runs many times.
class LoopGuard {
 public:
  explicit LoopGuard(Scope& scope) : scope_(scope) {}

  /// Before each round. Throws `Undecided` if it is too long to write out, and `limit_exceeded` if it seems endless.
  void begin_round();
  void note_results(Items& results);
  /// Takes all the rounds of a loop, and returns its last state.
  Items repeat(const Loop& loop, Items state);

 private:
  Scope& scope_;
  std::int64_t rounds_ = 0;
  bool varies_ = false;
};

/// Readies a body's first inputs, so that its rounds share a plan unless their values decide a shape.
void pass_as_data(Scope& scope, const Network& body, std::span<Item> inputs);

}  // namespace gltensor::model
