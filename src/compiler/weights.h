// The operand of a loop that has a value for each channel of the result, such as a convolution's weights.
#pragma once

#include <optional>
#include <vector>

#include "compiler/layout.h"
#include "graph/stage.h"

namespace gltensor::compiler {

struct Weights {
  int source;  ///< Among the stage's.
  int lane_axis;
  bool is_alike_in_bank;  ///< Only then can it be in a block. A piece of a split loop reads weights of its own.
};

/// Nothing unless the host has such an operand's values.
std::optional<Weights> find_weights(const graph::Stage& stage);

/// Gives `use` the place of each element in row-major order, which is the sum of `place(axis, coordinate)`.
template <class Place, class Use>
void for_each_place(const Shape& shape, const Place& place, const Use& use) {
  // Those past the first axis are added up only once.
  std::vector<std::int64_t> places{0};
  for (int axis = shape.rank() - 1; axis > 0; --axis) {
    const std::size_t inner = places.size();
    for (std::int64_t c = 1; c < shape[axis]; ++c) {
      for (std::size_t i = 0; i < inner; ++i) places.push_back(places[i] + place(axis, c));
    }
  }
  for (std::int64_t c = 0; c < shape[0]; ++c) {
    const std::int64_t start = place(0, c);
    for (const std::int64_t rest : places) use(start + rest);
  }
}

/// Weights in a uniform buffer, where they cost no fetch. Each bank is a draw, with a block of its own.
///
/// Those of one step lie together, since a GPU's cache of constants is tiny. A step takes a texel's worth of the first
/// axis, which is a convolution's input channels, and all of the last, which is a row of its window.
class WeightBlock {
 public:
  WeightBlock(const Weights& weights, const Shape& shape, int slices, bool in_halves, const Capabilities& capabilities);

  [[nodiscard]] int source() const { return weights_.source; }
  [[nodiscard]] int lane_axis() const { return weights_.lane_axis; }
  /// Two vectors then lie in each element of the block.
  [[nodiscard]] bool holds_halves() const { return in_halves_; }
  /// What the shader declares, which is too few if a bank does not fit.
  [[nodiscard]] std::int64_t vectors() const { return vectors_; }
  [[nodiscard]] bool fits() const { return bank_vectors_ <= vectors_; }
  /// Whether the same values would give the same buffer.
  [[nodiscard]] bool packs_like(const WeightBlock& other) const {
    return shape_ == other.shape_ && lane_axis() == other.lane_axis() && slices_ == other.slices_ &&
           in_halves_ == other.in_halves_;
  }
  bool operator==(const WeightBlock& other) const { return packs_like(other) && source() == other.source(); }
  /// Of the whole buffer.
  [[nodiscard]] std::size_t bytes() const;
  /// In bytes.
  [[nodiscard]] std::size_t offset_of(std::int64_t bank) const;
  /// The vector that holds an element, in its bank's block.
  [[nodiscard]] graph::Expr index_of(const graph::Exprs& at) const;
  /// Gives `use` the place of each element in the buffer, in row-major order and counted in values.
  template <class Use>
  void for_each_place(const Use& use) const {
    compiler::for_each_place(
        shape_, [this](int axis, std::int64_t c) { return place_of(axis, c); }, use);
  }

 private:
  [[nodiscard]] std::int64_t place_of(int axis, std::int64_t c) const;
  [[nodiscard]] std::int64_t vector_bytes() const {
    return static_cast<std::int64_t>(kLanes * (in_halves_ ? sizeof(half) : sizeof(float)));
  }

  /// A coordinate `c` is `c / run * across + c % run * within` vectors along.
  struct Axis {
    std::int64_t run = 1;
    std::int64_t within = 0;
    std::int64_t across = 0;
  };

  Weights weights_;
  Shape shape_;
  int slices_;
  bool in_halves_;
  std::vector<Axis> axes_;
  std::int64_t bank_vectors_;
  std::int64_t vectors_;
};

/// Nothing unless they are floats, and a bank's fit a block.
std::optional<WeightBlock> plan_block(const graph::Stage& stage, int slices, bool in_halves,
                                      const Capabilities& capabilities);

}  // namespace gltensor::compiler
