// The index maps whose coordinates come from a tensor.
#include <algorithm>

#include "graph/fold.h"
#include "ops/support.h"

namespace gltensor {
namespace {

using namespace ops;

/// Records a gather, and checks what can be checked without the GPU. Successive indices belong to successive `bounds`.
Tensor checked_gather(const Call& op, const NodePtr& data, const NodePtr& indices, const Sizes& bounds,
                      const Sizes& sizes, const graph::Element& element) {
  if (indices->shape.elements() > 0 && std::count(bounds.begin(), bounds.end(), 0) > 0) {
    op.fail(ErrorCode::shape_mismatch, "{} indices select from an empty axis of {}", indices->shape, data->shape);
  }
  const NodePtr& origin = graph::without_reshape(indices);
  const graph::IndexBounds limits{origin.get(), bounds};
  if (graph::has_host_values(*origin))
    blame(text("{} from {}", op.name(), data->shape), [&] { graph::check_indices(*graph::fold(origin), bounds); });
  const auto node = graph::map({op.name(), op.shape(sizes), data->type}, element);
  if (auto* map = std::get_if<graph::Map>(&node->primitive); map && origin->as<graph::Placeholder>())
    map->index_bounds = limits;
  return tensor(node);
}

Expr position(Expr index, std::int64_t size) { return clamp(select(index < 0, index + size, index), 0, size - 1); }

template <class List>
List spliced(const List& outer, std::ptrdiff_t from, std::ptrdiff_t to, const List& inner) {
  List result(outer.begin(), outer.begin() + from);
  result.insert(result.end(), inner.begin(), inner.end());
  result.insert(result.end(), outer.begin() + to, outer.end());
  return result;
}

}  // namespace

Tensor gather(const Tensor& x, const Tensor& indices, int axis) {
  const Call op("gather");
  const NodePtr data = op.node(x);
  const NodePtr chosen = op.node(indices, Accepts::indices);
  axis = op.axis(axis, data->shape);
  const int end = axis + chosen->shape.rank();
  const Sizes sizes = spliced(sizes_of(data->shape), axis, axis + 1, sizes_of(chosen->shape));
  return checked_gather(op, data, chosen, {data->shape[axis]}, sizes, [&](Recorder& recorder, const Exprs& at) {
    const Expr index = recorder.load(chosen, {at.begin() + axis, at.begin() + end});
    return recorder.load(data, spliced(at, axis, end, {position(index, data->shape[axis])}));
  });
}

Tensor gather_elements(const Tensor& x, const Tensor& indices, int axis) {
  const Call op("gather_elements");
  const NodePtr data = op.node(x);
  const NodePtr chosen = op.node(indices, Accepts::indices);
  axis = op.axis(axis, data->shape);
  bool fits = chosen->shape.rank() == data->shape.rank();
  for (int i = 0; fits && i < data->shape.rank(); ++i) fits = i == axis || chosen->shape[i] <= data->shape[i];
  if (!fits)
    op.fail(ErrorCode::shape_mismatch, "indices {} do not fit {} along axis {}", chosen->shape, data->shape, axis);
  return checked_gather(op, data, chosen, {data->shape[axis]}, sizes_of(chosen->shape),
                        [&](Recorder& recorder, Exprs at) {
                          at[axis] = position(recorder.load(chosen, at), data->shape[axis]);
                          return recorder.load(data, at);
                        });
}

Tensor gather_nd(const Tensor& x, const Tensor& indices, int batch_axes) {
  const Call op("gather_nd");
  const NodePtr data = op.node(x, Accepts::anything, 1);
  const NodePtr chosen = op.node(indices, Accepts::indices, 1);
  const Shape& shape = data->shape;
  const int outer = chosen->shape.rank() - 1;
  const std::int64_t depth = chosen->shape[-1];
  if (batch_axes < 0 || batch_axes > outer || depth < 1 || batch_axes + depth > shape.rank() ||
      !std::equal(shape.begin(), shape.begin() + batch_axes, chosen->shape.begin())) {
    op.fail(ErrorCode::shape_mismatch, "indices {} do not fit {} with {} batch axes", chosen->shape, shape, batch_axes);
  }
  const Sizes indexed(shape.begin() + batch_axes, shape.begin() + batch_axes + depth);
  const Sizes sizes =
      spliced(sizes_of(shape), 0, batch_axes + depth, Sizes(chosen->shape.begin(), chosen->shape.end() - 1));
  return checked_gather(op, data, chosen, indexed, sizes, [&](Recorder& recorder, const Exprs& at) {
    Exprs found;
    for (std::int64_t i = 0; i < depth; ++i) {
      found.push_back(
          position(recorder.load(chosen, spliced(at, outer, count_of(at), {recorder.integer(i)})), indexed[i]));
    }
    return recorder.load(data, spliced(at, batch_axes, outer, found));
  });
}

}  // namespace gltensor
