#include "ops/window.h"

#include <algorithm>

namespace gltensor::ops {

void read_padding(const Call& op, const Ints& padding, AutoPad auto_pad, std::int64_t lowest, Window& window) {
  const int axes = count_of(window.size);
  const Sizes amounts = op.per_axis("padding", padding, count_of(padding.values()) == axes ? axes : 2 * axes, lowest);
  if (auto_pad != AutoPad::none && std::count(amounts.begin(), amounts.end(), 0) != count_of(amounts)) {
    op.fail(ErrorCode::invalid_argument, "padding and auto_pad cannot both be set");
  }
  window.before.assign(amounts.begin(), amounts.begin() + axes);
  window.after.assign(amounts.end() - axes, amounts.end());
}

void share_padding(std::int64_t total, AutoPad auto_pad, int axis, Window& window) {
  window.before[axis] = auto_pad == AutoPad::same_upper ? floor_div(total, 2) : ceil_div(total, 2);
  window.after[axis] = total - window.before[axis];
}

SlidingWindow::SlidingWindow(const Call& op, const Shape& input, const Sizes& size, const PoolOptions& options, Use use)
    : input_(input) {
  const int axes = input.rank() - 2;
  window_.size = op.per_axis("the window", size, axes, 1);
  window_.stride = options.stride.values().empty() ? window_.size : op.per_axis("stride", options.stride, axes, 1);
  window_.dilation = op.per_axis("dilation", options.dilation, axes, 1);
  read_padding(op, options.padding, options.auto_pad, 0, window_);
  for (int axis = 0; axis < axes; ++axis) {
    const std::int64_t length = input[2 + axis];
    const std::int64_t stride = window_.stride[axis];
    const std::int64_t reach = (window_.size[axis] - 1) * window_.dilation[axis] + 1;
    if (options.auto_pad != AutoPad::none) {
      share_padding(std::max<std::int64_t>((ceil_div(length, stride) - 1) * stride + reach - length, 0),
                    options.auto_pad, axis, window_);
    }
    const std::int64_t padded = window_.before[axis] + length + window_.after[axis];
    if (padded > Shape::kMaxElements) {
      op.fail(ErrorCode::limit_exceeded, "axis {} of {} is {} long with its padding; the limit is {}", 2 + axis, input,
              padded, Shape::kMaxElements);
    }
    const bool rounds_up = options.ceil_mode || (use == Use::pool && padded < reach && length > 0);
    std::int64_t steps = rounds_up ? ceil_div(padded - reach, stride) : floor_div(padded - reach, stride);
    if (options.ceil_mode && steps > 0 && steps * stride >= window_.before[axis] + length) --steps;
    if (steps < 0 && length > 0) {
      op.fail(ErrorCode::shape_mismatch,
              "a window of [{}] reaches {} along axis {}, but {} has only {} there with its padding",
              join(window_.size), reach, 2 + axis, input, padded);
    }
    output_.push_back(std::max<std::int64_t>(steps + 1, 0));
  }
}

Sizes SlidingWindow::output(std::int64_t channels) const {
  Sizes sizes = output_;
  sizes.insert(sizes.begin(), {input_[0], channels});
  return sizes;
}

SlidingWindow::Tap SlidingWindow::tap(Exprs at, std::span<const Expr> offsets) const {
  Expr inside = at[0].builder->literal(Kind::boolean, 1);
  for (int axis = 0; axis < count_of(offsets); ++axis) {
    Expr& position = at[2 + axis];
    position = position * window_.stride[axis] + offsets[axis] * window_.dilation[axis] - window_.before[axis];
    inside = inside && in_range(position, input_[2 + axis]);
  }
  return {std::move(at), inside};
}

Expr SlidingWindow::count(const Exprs& at, bool with_padding) const {
  Expr total = at[0].builder->number(Kind::floating, 1);
  for (int axis = 0; axis < count_of(output_); ++axis) {
    const std::int64_t dilation = window_.dilation[axis];
    const Expr start = at[2 + axis] * window_.stride[axis] - window_.before[axis];
    const std::int64_t low = with_padding ? -window_.before[axis] : 0;
    const std::int64_t high = input_[2 + axis] - 1 + (with_padding ? window_.after[axis] : 0);
    const Expr first = max(quotient(low - start + (dilation - 1), dilation), 0);
    const Expr last = min(quotient(high - start, dilation), window_.size[axis] - 1);
    total = total * to_float(max(last - first + 1, 0));
  }
  return total;
}

}  // namespace gltensor::ops
