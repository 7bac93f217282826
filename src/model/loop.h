#pragma once

#include <span>

#include "model/network.h"

namespace gltensor::model {

/// Watches over the rounds of a loop. A short one is written out, and a long one is one plan that runs many times.
class LoopGuard {
 public:
  explicit LoopGuard(Scope& scope) : scope_(scope) {}

  /// Before each round. Throws `Undecided` if it is too long to write out, and `limit_exceeded` if it seems endless.
  void begin_round();
  void note_results(Items& results);

 private:
  Scope& scope_;
  std::int64_t rounds_ = 0;
  bool varies_ = false;
};

/// Readies a body's first inputs, so that its rounds share a plan unless their values decide a shape.
void pass_as_data(Scope& scope, const Network& body, std::span<Item> inputs);

}  // namespace gltensor::model
