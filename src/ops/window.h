#pragma once

#include "gltensor/runtime/convolution.h"
#include "ops/support.h"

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

  /// A pool's window may be larger than the padded input by less than a stride, and then has one place.
  enum class Use { pool, convolution };

  SlidingWindow(const Call& op, const Shape& input, const Sizes& size, const PoolOptions& options, Use use = Use::pool);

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

}  // namespace gltensor::ops
