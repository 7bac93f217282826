#include "model/loop.h"

#include "core/format.h"
#include "runtime/access.h"

namespace gltensor::model {

void LoopGuard::begin_round() {
  constexpr std::int64_t kMostWrittenOut = 256;
  using runtime::kMostRounds;
  if (++rounds_ > kMostRounds) fail(ErrorCode::limit_exceeded, "it has not ended after {} rounds", kMostRounds);
  if (rounds_ > kMostWrittenOut && scope_.is_recording() && varies_)
    throw Undecided();  // NOLINT(hicpp-exception-baseclass)
}

void LoopGuard::note_results(Items& results) {
  for (Item& result : results) result.for_each_tensor([&](const Tensor& x) { varies_ |= varies(x); });
}

Items LoopGuard::repeat(const Loop& loop, Items state) {
  std::optional<std::int64_t> most;
  if (!loop.most || !varies(loop.most)) most = loop.most ? known_integer(loop.most) : INT64_MAX;
  for (std::int64_t round = 0; round < most.value_or(1); ++round) {
    const Tensor condition = loop.condition(round, state);
    if (std::optional<Items> last = scope_.defer(loop, round, condition, state)) return std::move(*last);
    if (!most) throw Undecided();  // NOLINT(hicpp-exception-baseclass)
    if (condition && known_integer(condition) == 0) break;
    begin_round();
    state = loop.step(Tensor::constant({}, {round}), std::move(state));
    note_results(state);
  }
  return state;
}

void pass_as_data(Scope& scope, const Network& body, std::span<Item> inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!body.values[i].is_on_host) inputs[i].for_each_tensor([&](Tensor& x) { x = scope.as_data(x); });
  }
}

}  // namespace gltensor::model
