// As much of recording as a reshape needs, which is all that running a plan does.
#include <algorithm>

#include "core/integers.h"
#include "graph/record.h"

namespace gltensor::graph {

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

NodePtr reshaped(const NodePtr& source, const Shape& shape) {
  const NodePtr& origin = without_reshape(source);
  if (origin->shape == shape) return origin;
  if (shape.elements() == 0) return constant(shape, std::make_shared<Values>(origin->type, 0));
  if (const Data* data = origin->as<Data>(); data && data->host && origin->is_constant())
    return constant(shape, data->host);
  Recorder recorder;
  const Expr index = flatten(recorder, recorder.variables(span_of(shape)), span_of(shape));
  const TermId value = recorder.load(origin, unflatten(index, span_of(origin->shape))).id;
  auto node = std::make_shared<Node>(origin->evaluator, "reshape", shape, origin->type,
                                     Map{recorder.take(), value, Map::Form::reshape}, recorder.sources());
  node->keeps_fp32 = origin->keeps_fp32;
  return node;
}

}  // namespace gltensor::graph
