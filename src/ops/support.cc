#include "ops/support.h"

#include <algorithm>
#include <cmath>

namespace gltensor::ops {
namespace {

const Tensor* tensor_in(const Operand& operand) { return std::get_if<Tensor>(&operand.value()); }

}  // namespace

void Call::require(const NodePtr& x, Accepts accepts) const {
  const auto need = [&](Accepts kind, bool met, const char* what) {
    if (accepts == kind && !met)
      fail(ErrorCode::type_mismatch, "needs {}, but was given {} {}", what, x->shape, x->type);
  };
  need(Accepts::numbers, x->type != DataType::boolean, "numbers");
  need(Accepts::floats, is_floating(x->type), "float32 or float16");
  need(Accepts::booleans, x->type == DataType::boolean, "bool");
  need(Accepts::indices, x->type == DataType::int32 || x->type == DataType::int64, "int32 or int64 indices");
}

NodePtr Call::node(const Tensor& x, Accepts accepts, int lowest_rank, int highest_rank) const {
  NodePtr found = blame(name_, [&] { return runtime::Access::node(x); });
  require(found, accepts);
  if (const int rank = found->shape.rank(); rank < lowest_rank || rank > highest_rank) {
    fail(ErrorCode::shape_mismatch, "needs {} axes, but was given {}",
         lowest_rank == highest_rank ? text("{}", lowest_rank) : text("{} to {}", lowest_rank, highest_rank),
         found->shape);
  }
  return found;
}

NodePtr Call::batch_of(const char* role, const Tensor& values, const Shape& item) const {
  const NodePtr found = node(values, Accepts::floats);
  const Shape& given = found->shape;
  const bool is_batch = given.rank() > 0 && std::equal(given.begin() + 1, given.end(), item.begin(), item.end());
  if (!is_batch && given.elements() != item.elements())
    fail(ErrorCode::shape_mismatch, "the {} is {}, but must be {}, or a batch of those", role, given, item);
  return graph::reshaped(found, {is_batch ? given[0] : 1, item.elements()});
}

std::int64_t Call::common_batch(const NodePtr& a, const NodePtr& b) const {
  const std::int64_t first = a->shape[0];
  const std::int64_t second = b->shape[0];
  if (first != second && first != 1 && second != 1)
    fail(ErrorCode::shape_mismatch, "batches of {} and {} do not go together; they must be equal, or one must be 1",
         first, second);
  return first == 1 ? second : first;
}

NodePtr Call::node_or_number(const Operand& operand, DataType type) const {
  if (const Tensor* given = tensor_in(operand)) return node(*given);
  const auto* whole = std::get_if<std::int64_t>(&operand.value());
  const double real = whole ? static_cast<double>(*whole) : std::get<double>(operand.value());
  // A number beside halves keeps the precision in which they are computed.
  auto value = std::make_shared<graph::Values>(accumulator_type(type), 1);
  if (is_floating(type)) {
    value->set(0, from_float(static_cast<float>(real)));
    return graph::constant({}, value);
  }
  const bool is_whole = whole || (std::abs(real) < 0x1p63 && real == std::floor(real));
  const std::int64_t number = whole ? *whole : (is_whole ? static_cast<std::int64_t>(real) : 0);
  value->set(0, type == DataType::boolean ? number != 0 : number);
  if (!is_whole || value->get(0) != number)
    fail(ErrorCode::type_mismatch, "the number {} is not a value of {}", real, type);
  return graph::constant({}, value);
}

std::vector<NodePtr> Call::nodes(const std::vector<Operand>& operands, Accepts accepts) const {
  NodePtr first;
  bool any_real = false;
  for (const Operand& operand : operands) {
    any_real = any_real || std::holds_alternative<double>(operand.value());
    if (!tensor_in(operand)) continue;
    const NodePtr next = node(*tensor_in(operand));
    if (first) require_same_type(first, next);
    if (!first) first = next;
  }
  const DataType type = first ? first->type : (any_real ? DataType::float32 : DataType::int32);
  std::vector<NodePtr> found;
  found.reserve(operands.size());
  for (const Operand& operand : operands) found.push_back(node_or_number(operand, type));
  require(first ? first : found[0], accepts);
  return found;
}

NodePtr Call::per_channel(const char* role, const Tensor& values, const NodePtr& x, std::int64_t channels) const {
  if (!values) return nullptr;
  NodePtr found = node(values);
  require_same_type(x, found);
  if (found->shape != Shape{channels}) {
    fail(ErrorCode::shape_mismatch, "the {} is {}, but must be [{}] for an input of {}", role, found->shape, channels,
         x->shape);
  }
  return found;
}

void Call::require_same_type(const NodePtr& a, const NodePtr& b) const {
  if (a->type == b->type) return;
  fail(ErrorCode::type_mismatch, "{} {} and {} {} differ in type; cast one of them", a->shape, a->type, b->shape,
       b->type);
}

int Call::axis(std::int64_t axis, const Shape& shape, int rank) const {
  if (rank < 0) rank = shape.rank();
  if (axis < -rank || axis >= rank) fail(ErrorCode::invalid_argument, "there is no axis {} for shape {}", axis, shape);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::vector<bool> Call::axis_set(const Ints& axes, const Shape& shape, int rank) const {
  std::vector<bool> listed(rank < 0 ? shape.rank() : rank);
  for (const std::int64_t given : axes.values()) {
    const int index = axis(given, shape, rank);
    if (listed[index]) fail(ErrorCode::invalid_argument, "axis {} is listed twice for shape {}", index, shape);
    listed[index] = true;
  }
  return listed;
}

Sizes Call::per_axis(const char* option, const Ints& values, int count, std::int64_t lowest) const {
  const Sizes& given = values.values();
  if (given.size() != 1 && count_of(given) != count) {
    fail(ErrorCode::invalid_argument, "{} is [{}]; it takes one value, or {}", option, join(given), count);
  }
  for (const std::int64_t value : given) {
    if (value < lowest || value > Shape::kMaxElements) {
      fail(ErrorCode::invalid_argument, "{} is [{}]; each must be from {} to {}", option, join(given), lowest,
           Shape::kMaxElements);
    }
  }
  return given.size() == 1 ? Sizes(count, given[0]) : given;
}

Shape Call::shape(const Sizes& sizes) const {
  return blame(name_, [&] { return Shape(sizes); });
}

Shape Call::broadcast(const std::vector<Shape>& shapes) const {
  Sizes sizes;
  for (const Shape& next : shapes) {
    if (next.rank() > count_of(sizes)) sizes.insert(sizes.begin(), next.rank() - sizes.size(), 1);
    auto size = sizes.end() - next.rank();
    for (const std::int64_t own : next) {
      if (*size != own && *size != 1 && own != 1)
        fail(ErrorCode::shape_mismatch, "shapes {} do not broadcast", join(shapes, " and "));
      if (own != 1) *size = own;
      ++size;
    }
  }
  return shape(sizes);
}

NodePtr Call::map(const Sizes& sizes, DataType type, const graph::Element& element, Form form) const {
  return graph::map({name_, shape(sizes), type}, element, form);
}

Tensor Call::remap(const NodePtr& x, const Sizes& sizes, const std::function<Exprs(Exprs)>& source_of) const {
  return tensor(graph::map({name_, shape(sizes), x->type, x->keeps_fp32},
                           [&](Recorder& recorder, const Exprs& at) { return recorder.load(x, source_of(at)); }));
}

Tensor Call::elementwise(const std::vector<NodePtr>& nodes, DataType type,
                         const std::function<Expr(const Exprs&)>& function) const {
  std::vector<Shape> shapes;
  shapes.reserve(nodes.size());
  for (const NodePtr& input : nodes) shapes.push_back(input->shape);
  return tensor(graph::map({name_, broadcast(shapes), type}, [&](Recorder& recorder, const Exprs& at) {
    Exprs values;
    for (const NodePtr& input : nodes) values.push_back(recorder.broadcast(input, at));
    return graph::as_type(function(values), type);
  }));
}

NodePtr materialized(const NodePtr& x) {
  if (x->inputs.empty() || x->is(Form::stored) || !is_floating(x->type)) return x;
  const auto copy = graph::copy_of(x, Form::stored);
  copy->keeps_fp32 = true;
  return copy;
}

Expr bordered(Expr index, std::int64_t size, Border border) {
  switch (border) {
    case Border::constant: return index;
    case Border::edge: break;
    case Border::wrap: return remainder(index, size);
    case Border::reflect:
    case Border::symmetric: {
      if (size == 1) break;
      const std::int64_t period = border == Border::reflect ? 2 * size - 2 : 2 * size;
      const Expr phase = remainder(index, period);
      return min(phase, (border == Border::reflect ? period : period - 1) - phase);
    }
  }
  return clamp(index, 0, size - 1);
}

}  // namespace gltensor::ops
