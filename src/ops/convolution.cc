#include "gltensor/runtime/elementwise.h"
#include "ops/window.h"

namespace gltensor {
namespace {

using namespace ops;

Sizes window_of(const Shape& weights) { return {weights.begin() + 2, weights.end()}; }

std::string signature_of(const char* kind, const graph::Node& x, const Shape& weights, const Window& window,
                         std::int64_t groups) {
  return text("{} {} {} {} stride {} dilation {} padding {} {} groups {}", kind, x.type, x.shape, weights,
              join(window.stride, "x"), join(window.dilation, "x"), join(window.before, "x"), join(window.after, "x"),
              groups);
}

/// The loops of a convolution: the input channels of a group, and then the window.
Sizes loops_of(std::int64_t channels, Sizes window) {
  window.insert(window.begin(), channels);
  return window;
}

/// Output channels share each input value, and neighbouring pixels each weight.
graph::Blocking blocking_for(const Shape& output, std::int64_t group_inputs) {
  return {.lanes = 1, .planes = output.rank() - 1, .is_dense = group_inputs > 1};
}

NodePtr weights_for(const Call& op, const NodePtr& x, const Tensor& weights, std::int64_t groups, bool transposed) {
  NodePtr node = op.node(weights);
  op.require_same_type(x, node);
  if (groups < 1 || groups > Shape::kMaxElements)
    op.fail(ErrorCode::invalid_argument, "groups is {}; it must be at least 1", groups);
  const Shape& shape = node->shape;
  if (shape.rank() != x->shape.rank() || shape[0] % groups != 0 ||
      (transposed ? shape[0] : shape[1] * groups) != x->shape[1]) {
    op.fail(ErrorCode::shape_mismatch, "weights {} do not fit the input {} with {} group(s); they must be {}", shape,
            x->shape, groups,
            transposed ? "[channels, outputs / groups, window...]" : "[outputs, channels / groups, window...]");
  }
  return node;
}

Tensor activate(const Tensor& x, Activation activation) {
  switch (activation) {
    case Activation::relu: return relu(x);
    case Activation::relu6: return relu6(x);
    case Activation::sigmoid: return sigmoid(x);
    case Activation::tanh: return tanh(x);
    case Activation::hard_swish: return hard_swish(x);
    case Activation::none: break;
  }
  return x;
}

graph::Node::Meaning meaning_of(const graph::Node& convolution, const NodePtr& weights, const Window& window,
                                std::int64_t groups) {
  // Long loops are split into totals of pieces, and a total has no other input.
  std::vector<int> path;
  const graph::Node* node = &convolution;
  for (; node->inputs.size() == 1; node = node->inputs[0].get()) path.push_back(0);
  const std::optional<int> last = node->number_of(weights);
  if (!last) return {};
  path.push_back(*last);
  const Sizes ones(window.size.size(), 1);
  const bool is_plain = groups == 1 && window.stride == ones && window.dilation == ones;
  return graph::Convolution{std::move(path), is_plain ? std::optional(window.before) : std::nullopt};
}

NodePtr convolve(const Call& op, const NodePtr& x, const NodePtr& weights, const SlidingWindow& window,
                 std::int64_t groups) {
  const Shape& kernel = weights->shape;
  const graph::Result result{op.name(), op.shape(window.output(kernel[0])), x->type, false,
                             signature_of("conv", *x, kernel, window.geometry(), groups)};
  const auto product = [&](Recorder& recorder, const Exprs& at, Exprs counters) {
    SlidingWindow::Tap tap = window.tap(at, std::span(counters).subspan(1));
    tap.at[1] = quotient(at[1], kernel[0] / groups) * kernel[1] + counters[0];
    counters.insert(counters.begin(), at[1]);
    const Expr weight = recorder.load(weights, counters);
    return select(tap.inside, recorder.load(x, tap.at), 0) * weight;
  };
  const auto node = graph::reduce(result, Op::add, loops_of(kernel[1], window_of(kernel)), product,
                                  blocking_for(result.shape, kernel[1]));
  if (x != weights && x->shape.elements() > 0) node->meaning = meaning_of(*node, weights, window.geometry(), groups);
  return node;
}

NodePtr add_bias(const Call& op, const NodePtr& x, const NodePtr& bias) {
  return bias ? graph::with_bias(op.name(), x, bias) : x;
}

Tensor checked_conv(const Call& op, const NodePtr& x, const Tensor& weights, const Tensor& bias,
                    const ConvOptions& options) {
  const NodePtr kernel = weights_for(op, x, weights, options.groups, false);
  const Sizes stride = op.per_axis("stride", options.stride, x->shape.rank() - 2, 1);
  const SlidingWindow window(op, x->shape, window_of(kernel->shape),
                             {stride, options.padding, options.dilation, options.auto_pad},
                             SlidingWindow::Use::convolution);
  const NodePtr offsets = op.per_channel("bias", bias, x, kernel->shape[0]);
  return activate(tensor(add_bias(op, convolve(op, x, kernel, window, options.groups), offsets)), options.activation);
}

/// Sets the padding of a transposed convolution, and returns its output's sides.
Sizes transposed_sides(const Call& op, const Shape& input, const ConvTransposeOptions& options, Window& window) {
  const int axes = count_of(window.size);
  const Sizes extra = op.per_axis("output_padding", options.output_padding, axes, 0);
  read_padding(op, options.padding, options.auto_pad, -Shape::kMaxElements, window);
  Sizes sides;
  for (int axis = 0; axis < axes; ++axis) {
    const std::int64_t whole =
        (input[2 + axis] - 1) * window.stride[axis] + (window.size[axis] - 1) * window.dilation[axis] + 1 + extra[axis];
    if (whole > Shape::kMaxElements) {
      op.fail(ErrorCode::limit_exceeded, "axis {} of {} would become {} long; the limit is {}", 2 + axis, input, whole,
              Shape::kMaxElements);
    }
    if (options.auto_pad != AutoPad::none)
      share_padding(whole - input[2 + axis] * window.stride[axis], options.auto_pad, axis, window);
    sides.push_back(whole - window.before[axis] - window.after[axis]);
  }
  return sides;
}

}  // namespace

Tensor conv(const Tensor& x, const Tensor& weights, const Tensor& bias, const ConvOptions& options) {
  const Call op("conv");
  return checked_conv(op, op.node(x, Accepts::floats, 3, 5), weights, bias, options);
}
Tensor conv(const Tensor& x, const Tensor& weights, const ConvOptions& options) {
  return conv(x, weights, Tensor(), options);
}

Tensor conv2d(const Tensor& x, const Tensor& weights, const Tensor& bias, const ConvOptions& options) {
  const Call op("conv2d");
  return checked_conv(op, op.node(x, Accepts::floats, 4, 4), weights, bias, options);
}
Tensor conv2d(const Tensor& x, const Tensor& weights, const ConvOptions& options) {
  return conv2d(x, weights, Tensor(), options);
}

Tensor conv_transpose(const Tensor& x, const Tensor& weights, const Tensor& bias, const ConvTransposeOptions& options) {
  const Call op("conv_transpose");
  const NodePtr input = op.node(x, Accepts::floats, 3, 5);
  const NodePtr kernel = weights_for(op, input, weights, options.groups, true);
  const int axes = input->shape.rank() - 2;
  Window window{op.per_axis("the window", window_of(kernel->shape), axes, 1),
                op.per_axis("stride", options.stride, axes, 1),
                op.per_axis("dilation", options.dilation, axes, 1),
                {},
                {}};
  const std::int64_t group_inputs = input->shape[1] / options.groups;
  const std::int64_t group_outputs = kernel->shape[1];
  Sizes sizes = transposed_sides(op, input->shape, options, window);
  sizes.insert(sizes.begin(), {input->shape[0], group_outputs * options.groups});

  // Without dilation only every stride-th tap meets an input, and the loop visits just those.
  Sizes skips;
  Sizes taps;
  for (int axis = 0; axis < axes; ++axis) {
    skips.push_back(window.dilation[axis] == 1 ? window.stride[axis] : 1);
    taps.push_back(ceil_div(window.size[axis], skips.back()));
  }
  const auto product = [&](Recorder& recorder, const Exprs& at, const Exprs& counters) {
    Exprs source{at[0], quotient(at[1], group_outputs) * group_inputs + counters[0]};
    Exprs weight{source[1], remainder(at[1], group_outputs)};
    Expr meets = recorder.literal(Kind::boolean, 1);
    for (int axis = 0; axis < axes; ++axis) {
      const Expr position = at[2 + axis] + window.before[axis];
      const Expr tap = weight.emplace_back(remainder(position, skips[axis]) + counters[1 + axis] * skips[axis]);
      const Expr spread = position - tap * window.dilation[axis];
      const bool skipping = skips[axis] == window.stride[axis] && window.dilation[axis] == 1;
      source.push_back(skipping ? quotient(position, skips[axis]) - counters[1 + axis]
                                : quotient(spread, window.stride[axis]));
      meets = meets && tap < window.size[axis] && in_range(source.back(), input->shape[2 + axis]);
      if (!skipping) meets = meets && equals(remainder(spread, window.stride[axis]), 0);
    }
    return select(meets, recorder.load(input, source) * recorder.load(kernel, weight), 0);
  };
  const NodePtr offsets = op.per_channel("bias", bias, input, sizes[1]);
  const graph::Result result{op.name(), op.shape(sizes), input->type, false,
                             signature_of("conv_transpose", *input, kernel->shape, window, options.groups)};
  return tensor(add_bias(
      op,
      graph::reduce(result, Op::add, loops_of(group_inputs, taps), product, blocking_for(result.shape, group_inputs)),
      offsets));
}

}  // namespace gltensor
