// Where each weight lies in a uniform buffer.
#include <algorithm>
#include <utility>

#include "compiler/weights.h"
#include "core/integers.h"

namespace gltensor::compiler {
namespace {

// Blocks come in two sizes, so that layers can share programs. Larger ones exist, but are not in the fast memory that
// makes them worth using.
constexpr std::int64_t kSmallBlock = 32768;
constexpr std::int64_t kLargeBlock = 65536;

}  // namespace

WeightBlock::WeightBlock(const Weights& weights, const Shape& shape, int slices, bool in_halves,
                         const Capabilities& capabilities)
    : weights_(weights),
      shape_(shape),
      slices_(slices),
      in_halves_(in_halves),
      axes_(shape.rank()),
      bank_vectors_(slices) {
  std::vector<int> loops;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (axis != weights.lane_axis) loops.push_back(axis);
  }
  axes_[loops.back()].run = shape[loops.back()];
  axes_[loops.front()].run = std::min<std::int64_t>(shape[loops.front()], kLanes);
  std::reverse(loops.begin(), loops.end());
  for (const int axis : loops) axes_[axis].within = std::exchange(bank_vectors_, bank_vectors_ * axes_[axis].run);
  for (const int axis : loops) {
    axes_[axis].across = std::exchange(bank_vectors_, bank_vectors_ * ceil_div(shape[axis], axes_[axis].run));
  }
  bank_vectors_ =
      round_up(bank_vectors_, ceil_div(std::max(capabilities.uniform_offset_alignment, 16), vector_bytes()));
  const std::int64_t wanted = bank_vectors_ * vector_bytes() > kSmallBlock ? kLargeBlock : kSmallBlock;
  vectors_ = std::min<std::int64_t>(wanted, capabilities.max_uniform_block_size) / vector_bytes();
}

std::size_t WeightBlock::bytes() const {
  // The last bank's block is as long as the shader declares.
  return offset_of(ceil_div(shape_[lane_axis()], std::int64_t{kLanes} * slices_) - 1) + vectors_ * vector_bytes();
}

std::size_t WeightBlock::offset_of(std::int64_t bank) const { return bank * bank_vectors_ * vector_bytes(); }

std::int64_t WeightBlock::place_of(int axis, std::int64_t c) const {
  const auto& [run, within, across] = axes_[axis];
  const std::int64_t slice = c / kLanes;
  return axis == lane_axis() ? (slice / slices_ * bank_vectors_ + slice % slices_) * kLanes + c % kLanes
                             : (c / run * across + c % run * within) * kLanes;
}

}  // namespace gltensor::compiler
