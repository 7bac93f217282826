#include "graph/record.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/format.h"
#include "core/integers.h"

namespace gltensor::graph {
namespace {

// Far below llvmpipe's cap of 65,535 loop steps, and short enough for a float32 sum to stay accurate.
constexpr std::int64_t kLongestLoop = 4096;
// A few long loops leave most of a GPU idle, and then a second pass costs less than it saves.
constexpr std::int64_t kFewResults = 4096;
constexpr std::int64_t kLongestSerialLoop = 256;
constexpr double kMostSteps = 0x1p44;

/// The longest loop to leave in one pass.
std::int64_t loop_limit(std::int64_t results, double steps) {
  if (results >= kFewResults || steps <= kLongestSerialLoop) return kLongestLoop;
  return static_cast<std::int64_t>(std::min<double>(std::sqrt(steps) * 2, kLongestSerialLoop));
}

/// Reduces pieces of the longest loop, and then their results. The pieces follow each other along axis 0.
std::shared_ptr<Node> reduce_in_pieces(const Result& result, Op combine, const Sizes& loops, const LoopBody& body,
                                       Blocking blocking, double shrink) {
  const auto longest = std::max_element(loops.begin(), loops.end()) - loops.begin();
  const std::int64_t extent = loops[longest];
  // Whole texels to a piece, if the loop is long enough to have several.
  std::int64_t piece = std::max<std::int64_t>(static_cast<std::int64_t>(static_cast<double>(extent) / shrink), 1);
  if (extent > 4) piece = std::max<std::int64_t>(piece / 4 * 4, 4);
  const std::int64_t pieces = ceil_div(extent, piece);

  const bool scalar = result.shape.rank() == 0;
  Sizes sizes = scalar ? Sizes{1} : sizes_of(result.shape);
  const std::int64_t rows = std::exchange(sizes[0], sizes[0] * pieces);
  Sizes shorter = loops;
  shorter[longest] = piece;
  const DataType type = is_floating(result.type) ? DataType::float32 : result.type;
  const Shape shape = blame(result.name, [&] { return Shape(sizes); });

  const auto part = [&](Recorder& recorder, Exprs at, Exprs counters) {
    counters[longest] = counters[longest] + quotient(at[0], rows) * piece;
    at[0] = remainder(at[0], rows);
    if (scalar) at.clear();
    // An extremum is not changed by a repeat, and so needs no identity, which for int64 would take two words.
    if (combine == Op::minimum || combine == Op::maximum) counters[longest] = min(counters[longest], extent - 1);
    return select(counters[longest] < extent, body(recorder, at, counters), identity_of(recorder, combine, type));
  };
  const NodePtr parts = reduce({result.name, shape, type, true, result.signature}, combine, shorter, part, blocking);
  const auto total = [&](Recorder& recorder, Exprs at, const Exprs& counters) {
    if (scalar) at.push_back(recorder.integer(0));
    at[0] = at[0] + counters[0] * rows;
    return recorder.load(parts, at);
  };
  return reduce({result.name, result.shape, result.type, result.keeps_fp32}, combine, {pieces}, total,
                {.lanes = blocking.lanes});
}

}  // namespace

Expr Recorder::load(const NodePtr& source, const Exprs& at) {
  const Kind kind = kind_of(source->type);
  if (source->shape.elements() == 0) return number(kind, 0);
  const auto index = std::find(sources_.begin(), sources_.end(), source) - sources_.begin();
  if (index == count_of(sources_)) sources_.push_back(source);
  Exprs inside = at;
  for (int axis = 0; axis < count_of(at); ++axis) {
    if (source->shape[axis] == 1) inside[axis] = integer(0);
  }
  return leaf(Op::load, kind, index, inside);
}

Expr Recorder::broadcast(const NodePtr& source, const Exprs& at) {
  return load(source, {at.end() - source->shape.rank(), at.end()});
}

Exprs Recorder::variables(std::span<const std::int64_t> sizes, int first) {
  Exprs made;
  for (const std::int64_t size : sizes) made.push_back(variable(first++, size));
  return made;
}

NodePtr constant(const Shape& shape, ValuesPtr values) {
  const DataType type = values->type();
  return std::make_shared<Node>("constant", shape, type, Data{std::move(values)});
}

std::shared_ptr<Node> map(const Result& result, const Element& element, Map::Form form) {
  if (result.shape.elements() == 0) {
    return std::make_shared<Node>(result.name, result.shape, result.type,
                                  Data{std::make_shared<Values>(result.type, 0)});
  }
  Recorder recorder;
  const TermId value = element(recorder, recorder.variables(span_of(result.shape))).id;
  auto node = std::make_shared<Node>(result.name, result.shape, result.type, Map{recorder.take(), value, form},
                                     recorder.sources());
  node->keeps_fp32 = result.keeps_fp32;
  return node;
}

std::shared_ptr<Node> reduce(const Result& result, Op combine, const Sizes& loops, const LoopBody& body,
                             Blocking blocking) {
  const auto steps = product_of<double>(loops);
  const std::int64_t results = result.shape.elements();
  if (steps <= 1 || results == 0) {
    return map(result, [&](Recorder& recorder, const Exprs& at) {
      if (steps == 0) return identity_of(recorder, combine, result.type);
      return as_type(body(recorder, at, Exprs(loops.size(), recorder.integer(0))), result.type);
    });
  }
  if (steps * static_cast<double>(results) > kMostSteps) {
    fail(ErrorCode::limit_exceeded, "{}: {} results of {} steps each are past the limit of {} steps", result.name,
         results, steps, kMostSteps);
  }
  if (const auto limit = static_cast<double>(loop_limit(results, steps)); steps > limit) {
    return reduce_in_pieces(result, combine, loops, body, blocking, steps / limit);
  }
  Recorder recorder;
  const Exprs at = recorder.variables(span_of(result.shape));
  const TermId value = body(recorder, at, recorder.variables(loops, Reduce::kFirstLoopVariable)).id;
  auto node = std::make_shared<Node>(result.name, result.shape, result.type,
                                     Reduce{recorder.take(), value, combine, loops, blocking}, recorder.sources());
  node->keeps_fp32 = result.keeps_fp32;
  node->signature = result.signature.empty()
                        ? text("{} {} {} over {}", result.name, result.type, result.shape, join(loops, "x"))
                        : result.signature;
  return node;
}

std::shared_ptr<Node> copy_of(const NodePtr& source, Map::Form form) {
  const auto element = [&](Recorder& recorder, const Exprs& at) { return recorder.load(source, at); };
  return map({"copy", source->shape, source->type, source->keeps_fp32}, element, form);
}

std::shared_ptr<Node> with_bias(std::string_view name, const NodePtr& x, const NodePtr& bias) {
  const auto sum = [&](Recorder& recorder, const Exprs& at) {
    const Expr value = recorder.load(x, at);
    return value + recorder.load(bias, {at[1]});
  };
  return map({name, x->shape, x->type}, sum, Map::Form::bias);
}

const NodePtr& without_reshape(const NodePtr& node) { return node->is(Map::Form::reshape) ? node->inputs[0] : node; }

NodePtr reshaped(const NodePtr& source, const Shape& shape) {
  const NodePtr& origin = without_reshape(source);
  if (origin->shape == shape) return origin;
  if (const Data* data = origin->as<Data>(); data && data->host && origin->is_constant())
    return constant(shape, data->host);
  const auto element = [&](Recorder& recorder, const Exprs& at) {
    return recorder.load(origin, unflatten(flatten(recorder, at, span_of(shape)), span_of(origin->shape)));
  };
  return map({"reshape", shape, origin->type, origin->keeps_fp32}, element, Map::Form::reshape);
}

Expr identity_of(Builder& builder, Op combine, DataType type) {
  const Kind kind = kind_of(type);
  if (combine == Op::add || combine == Op::logical_or) return builder.number(kind, 0);
  if (combine == Op::multiply || combine == Op::logical_and) return builder.number(kind, 1);
  const bool highest = combine == Op::minimum;
  if (kind == Kind::floating) return builder.number(kind, highest ? HUGE_VAL : -HUGE_VAL);
  if (type == DataType::uint8) return builder.integer(highest ? UINT8_MAX : 0);
  if (type == DataType::int16) return builder.integer(highest ? INT16_MAX : INT16_MIN);
  if (type == DataType::int8) return builder.integer(highest ? INT8_MAX : INT8_MIN);
  if (type == DataType::int64) return builder.integer(highest ? INT64_MAX : INT64_MIN);
  return builder.integer(highest ? INT32_MAX : INT32_MIN);
}

Expr as_type(Expr value, DataType type) {
  switch (type) {
    case DataType::float32:
    case DataType::float16: return to_float(value);
    case DataType::int32: return call(Op::wrap_int32, to_int(value));
    case DataType::int64: return to_int(value);
    case DataType::int16: return call(Op::wrap_int16, to_int(value));
    case DataType::int8: return call(Op::wrap_int8, to_int(value));
    case DataType::uint8: return call(Op::wrap_uint8, to_int(value));
    case DataType::boolean: break;
  }
  return call(Op::to_bool, value);
}

}  // namespace gltensor::graph
