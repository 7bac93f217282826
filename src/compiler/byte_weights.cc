#include "compiler/byte_weights.h"

#include <algorithm>

#include "compiler/weights.h"
#include "core/format.h"
#include "graph/fold.h"

namespace gltensor::compiler {
namespace {

using graph::Expr;
using graph::Exprs;
using graph::NodePtr;

std::optional<Weights> find_byte_weights(const graph::Stage& stage) {
  if (!stage.blocking.is_dense) return std::nullopt;
  const std::optional<Weights> weights = find_weights(stage);
  return weights && stage.sources[weights->source]->fits_halves ? weights : std::nullopt;
}

/// A word holds the bytes of one slice of results, and a row all the words of that slice. They go along the first of
/// the other axes, which is the input's channels, so that a texel serves one texel of the input.
class Packing {
 public:
  Packing(const Shape& shape, int lane_axis) : shape_(shape), lane_axis_(lane_axis), strides_(shape.rank()) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (axis == lane_axis || shape[axis] == 1) continue;
      strides_[axis] = row_;
      row_ *= row_ == 1 ? round_up(shape[axis], kLanes) : shape[axis];
    }
  }

  [[nodiscard]] Shape shape() const { return {ceil_div(shape_[lane_axis_], kLanes), row_}; }

  [[nodiscard]] Expr load(graph::Recorder& recorder, const NodePtr& words, const Exprs& at) const {
    Expr column = recorder.integer(0);
    for (int axis = 0; axis < shape_.rank(); ++axis) column = column + at[axis] * strides_[axis];
    const Expr word = recorder.load(words, {quotient(at[lane_axis_], kLanes), column});
    return call(graph::Op::byte, word, remainder(at[lane_axis_], kLanes));
  }

  [[nodiscard]] graph::ValuesPtr pack(const float* values, float offset) const {
    auto words = std::make_shared<graph::Values>(DataType::int32, shape().elements());
    const auto place = [&](int axis, std::int64_t c) {
      return axis == lane_axis_ ? c / kLanes * row_ * kLanes + c % kLanes : c * strides_[axis] * kLanes;
    };
    for_each_place(shape_, place, [&, bytes = words->data<std::int8_t>()](std::int64_t at) {
      bytes[at] = static_cast<std::int8_t>(*values++ - offset);
    });
    return words;
  }

 private:
  Shape shape_;
  int lane_axis_;
  graph::Sizes strides_;
  std::int64_t row_ = 1;
};

/// What takes the values into the range of a signed byte, if anything does. A zero point for each channel may not.
std::optional<float> offset_of(const graph::Values& values) {
  const auto [low, high] = std::minmax_element(values.data<float>(), values.data<float>() + values.size());
  if (*high - *low > UINT8_MAX) return std::nullopt;
  return *low >= INT8_MIN && *high <= INT8_MAX ? 0 : *low - INT8_MIN;
}

}  // namespace

bool keeps_weights_as_bytes(const graph::Stage& stage) {
  constexpr std::int64_t kFewWeights = 65536;
  const std::optional<Weights> weights = find_byte_weights(stage);
  return weights && stage.sources[weights->source]->shape.elements() > kFewWeights;
}

void pack_weights_as_bytes(graph::Stage& stage, const Capabilities& capabilities, Layouts& layouts) {
  const std::optional<Weights> weights = find_byte_weights(stage);
  if (!weights) return;
  const NodePtr source = stage.sources[weights->source];
  const graph::ValuesPtr values = fold(source);
  const std::optional<float> offset = offset_of(*values);
  if (!offset) return;

  const Packing packing(source->shape, weights->lane_axis);
  const NodePtr words =
      constant(packing.shape(), values->derived(text("bytes {} {}", source->shape, weights->lane_axis),
                                                [&] { return packing.pack(values->data<float>(), *offset); }));
  stage = stage.rewritten([&](graph::TermId id, graph::Rewriter& rewriter, graph::Recorder& to) -> std::optional<Expr> {
    const graph::Term& term = stage.formula[id];
    if (term.op != graph::Op::load || term.value != weights->source) return std::nullopt;
    const Expr byte = packing.load(to, words, rewriter.operands(id));
    return *offset == 0 ? byte : byte + *offset;
  });
  const std::int64_t width = ceil_div(words->shape[1], kLanes);
  layouts[words.get()] = std::max(width, words->shape[0]) > capabilities.max_texture_size
                             ? choose_layout(words->shape, capabilities, {.lanes = 1})
                             : Layout{.shape = words->shape,
                                      .lane_axis = 1,
                                      .across = static_cast<int>(width),
                                      .down = static_cast<int>(words->shape[0])};
}

}  // namespace gltensor::compiler
