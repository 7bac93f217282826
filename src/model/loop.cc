#include "model/loop.h"

#include "core/format.h"

namespace gltensor::model {

void LoopGuard::begin_round() {
  constexpr std::int64_t kMostWrittenOut = 256;
  constexpr std::int64_t kMostRounds = 1'000'000;
  if (++rounds_ > kMostRounds) fail(ErrorCode::limit_exceeded, "it has not ended after {} rounds", kMostRounds);
  if (rounds_ > kMostWrittenOut && scope_.is_recording() && varies_)
    throw Undecided();  // NOLINT(hicpp-exception-baseclass)
}

void LoopGuard::note_results(Items& results) {
  for (Item& result : results) result.for_each_tensor([&](const Tensor& x) { varies_ |= varies(x); });
}

void pass_as_data(Scope& scope, const Network& body, std::span<Item> inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!body.values[i].is_on_host) inputs[i].for_each_tensor([&](Tensor& x) { x = scope.as_data(x); });
  }
}

}  // namespace gltensor::model
