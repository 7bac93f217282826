#include "model/suppression.h"

#include <algorithm>
#include <cmath>

#include "core/format.h"
#include "core/integers.h"
#include "model/loop.h"

namespace gltensor::model {
namespace {

// Up to this many, every pick is in one plan. Each takes two passes or three.
constexpr std::int64_t kMostInOnePlan = 32;
constexpr std::int64_t kPicksPerRound = 8;

/// From the boxes, the scores, the overlap, the picks and their number so far, to the second, the last two, and
/// whether any box is left.
const Network& one_round() {
  static const Network network = network_of("suppression", 5, 4, [](Items& in, Scope& /*scope*/) -> Items {
    Tensor scores = in[1].tensor;
    const Tensor more = composed::pick_boxes(in[0].tensor, scores, reshape(in[2].tensor, {}), kPicksPerRound);
    const Tensor& earlier = in[3].tensor;
    const Tensor slot = positions(earlier.shape()[2]) - in[4].tensor;
    const Tensor picks =
        where((slot >= 0) & (slot < kPicksPerRound), gather(more, clip(slot, 0, kPicksPerRound - 1), 2), earlier);
    return {scores, picks, in[4].tensor + kPicksPerRound, max(scores) > -HUGE_VAL};
  });
  return network;
}

/// What the first round starts from. It takes the same inputs as a later one does, so that both are compiled at once.
const Network& first_state() {
  static const Network network = network_of("suppression", 2, 3, [](Items& in, Scope& /*scope*/) -> Items {
    const Tensor scores = keep_fp32(where(is_nan(in[0].tensor), -HUGE_VAL, in[0].tensor));
    const Shape& shape = scores.shape();
    const Tensor none = as_int(is_nan(slice(scores, {2, 0, 1}))) - 1;
    return {scores, broadcast_to(none, {shape[0], shape[1], known_integer(in[1].tensor)}), max(none) + 1};
  });
  return network;
}

}  // namespace

Tensor suppress(Scope& scope, const Tensor& boxes, const Tensor& scores, const Tensor& overlap, std::int64_t most) {
  const Shape& shape = scores.shape();
  if (shape.rank() != 3 || boxes.shape() != Shape{shape[0], shape[2], 4})
    fail(ErrorCode::shape_mismatch, "boxes {} do not go with scores {}", boxes.shape(), shape);
  most = std::clamp<std::int64_t>(most, 0, shape[2]);
  if (most == 0 || shape.elements() == 0) return full({shape[0], shape[1], 0}, 0, DataType::int32);
  Items state = scope.call(first_state(), {scores, Tensor::constant({}, {most})});
  if (most <= kMostInOnePlan && scope.is_recording())
    return composed::pick_boxes(boxes, state[0].tensor, reshape(overlap, {}), most);
  // Two at least, since the second takes its inputs in another layout, and no later frame should compile for that.
  const auto is_any_left = [](std::int64_t round, Items& now) { return round < 2 ? Tensor() : now[3].tensor; };
  const auto step = [&](const Tensor& /*round*/, const Items& now) {
    return scope.call(one_round(), {boxes, now[0], overlap, now[1], now[2]});
  };
  const Tensor rounds = Tensor::constant({}, {ceil_div(most, kPicksPerRound)});
  return LoopGuard(scope).repeat({rounds, is_any_left, step}, std::move(state))[1].tensor;
}

}  // namespace gltensor::model
