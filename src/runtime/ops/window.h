#pragma once

#include "gltensor/runtime/convolution.h"
#include "runtime/ops/support.h"

namespace gltensor::ops {

/// A window sliding over the spatial axes of [N, C, ...].
class SlidingWindow {
 public:
  struct Tap {
    Exprs at;
    Expr inside;
  };

  SlidingWindow(const Call& op, const Shape& input, const Sizes& size, const PoolOptions& options);

  [[nodiscard]] const graph::Window& geometry() const { return window_; }
  /// The shape of the result, given its channels.
  [[nodiscard]] Sizes output(std::int64_t channels) const;
  /// Where the window of output `at` reads at `offsets`; its batch and channel are those of `at`.
  [[nodiscard]] Tap tap(Exprs at, std::span<const Expr> offsets) const;
  /// How many of the window's taps lie in the input, or in it and its padding.
  [[nodiscard]] Expr count(const Exprs& at, bool with_padding) const;

 private:
  Shape input_;
  graph::Window window_;
  Sizes output_;
};

/// Sets `before` and `after` from an option that has one value, one for each axis, or two for each.
void read_padding(const Call& op, const Ints& padding, AutoPad auto_pad, std::int64_t lowest, graph::Window& window);
/// Shares `total` between the two ends of an axis.
void share_padding(std::int64_t total, AutoPad auto_pad, int axis, graph::Window& window);

/// A convolution whose shapes have been checked.
NodePtr convolve(const Call& op, const NodePtr& x, const NodePtr& weights, const SlidingWindow& window,
                 std::int64_t groups);
/// `bias` is [C], or null.
NodePtr add_bias(const Call& op, const NodePtr& x, const NodePtr& bias);

}  // namespace gltensor::ops
