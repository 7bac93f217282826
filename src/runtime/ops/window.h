#pragma once

#include "gltensor/runtime/convolution.h"
#include "runtime/ops/support.h"

namespace gltensor::ops {

/// The geometry of a sliding window, with an entry for each spatial axis.
struct Window {
  Sizes size;
  Sizes stride;
  Sizes dilation;
  Sizes before;
  Sizes after;
};

/// A window sliding over the spatial axes of [N, C, ...].
class SlidingWindow {
 public:
  struct Tap {
    Exprs at;
    Expr inside;
  };

  SlidingWindow(const Call& op, const Shape& input, const Sizes& size, const PoolOptions& options);

  [[nodiscard]] const Window& geometry() const { return window_; }
  /// The shape of the result, given its channels.
  [[nodiscard]] Sizes output(std::int64_t channels) const;
  /// Where the window of output `at` reads at `offsets`; its batch and channel are those of `at`.
  [[nodiscard]] Tap tap(Exprs at, std::span<const Expr> offsets) const;
  /// How many of the window's taps lie in the input, or in it and its padding.
  [[nodiscard]] Expr count(const Exprs& at, bool with_padding) const;

 private:
  Shape input_;
  Window window_;
  Sizes output_;
};

/// Sets `before` and `after` from an option that has one value, one for each axis, or two for each.
void read_padding(const Call& op, const Ints& padding, AutoPad auto_pad, std::int64_t lowest, Window& window);
/// Shares `total` between the two ends of an axis.
void share_padding(std::int64_t total, AutoPad auto_pad, int axis, Window& window);

/// What `convolve` was given, so that a later operator can make the layer again with other weights.
struct Convolution {
  // Weak, since only a node's inputs are freed without recursion.
  std::weak_ptr<const graph::Node> image;
  std::weak_ptr<const graph::Node> weights;
  SlidingWindow window;
  std::int64_t groups;

  /// Null unless `convolve` made the node.
  static std::shared_ptr<const Convolution> of(const graph::Node& node);
};

/// A convolution whose shapes have been checked.
NodePtr convolve(const Call& op, const NodePtr& x, const NodePtr& weights, const SlidingWindow& window,
                 std::int64_t groups);
/// `bias` is [C], or null.
NodePtr add_bias(const Call& op, const NodePtr& x, const NodePtr& bias);

}  // namespace gltensor::ops
