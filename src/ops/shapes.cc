// The index maps whose coordinates do not depend on data.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "gltensor/runtime/elementwise.h"
#include "ops/support.h"

namespace gltensor {
namespace {

using namespace ops;

// A node may load only so many textures, and evaluates every part's load for each element.
constexpr std::size_t kMostParts = 8;

NodePtr single_value(const Call& op, const Operand& value, DataType type) {
  const NodePtr node = op.node_or_number(value, type);
  if (node->shape.elements() != 1)
    op.fail(ErrorCode::shape_mismatch, "the value must have one element, but is {}", node->shape);
  return graph::reshaped(node, {});
}

NodePtr join_parts(const Call& op, std::span<const NodePtr> parts, int axis) {
  if (parts.size() == 1) return parts[0];
  Sizes sizes = sizes_of(parts[0]->shape);
  sizes[axis] = 0;
  for (const NodePtr& part : parts) sizes[axis] += part->shape[axis];
  return op.map(sizes, parts[0]->type, [&](Recorder& recorder, const Exprs& at) {
    Expr value;
    std::int64_t start = 0;
    for (const NodePtr& part : parts) {
      Exprs inside = at;
      inside[axis] = at[axis] - start;
      const Expr own = recorder.load(part, inside);
      value = value.builder ? select(at[axis] < start, value, own) : own;
      start += part->shape[axis];
    }
    return value;
  });
}

Tensor triangle(const Call& op, const Tensor& x, std::int64_t diagonal, int side) {
  const NodePtr node = op.node(x, Accepts::anything, 2);
  const std::int64_t offset = std::clamp(diagonal, -node->shape[-2], node->shape[-1]);
  return tensor(op.map(sizes_of(node->shape), node->type, [&](Recorder& recorder, const Exprs& at) {
    return select((at.back() - at[at.size() - 2] - offset) * side >= 0, recorder.load(node, at), 0);
  }));
}

NodePtr block_input(const Call& op, const Tensor& x, int block, bool divides_channels) {
  NodePtr node = op.node(x, Accepts::anything, 4, 4);
  const Shape& shape = node->shape;
  if (block < 1) op.fail(ErrorCode::invalid_argument, "the block is {}; it must be at least 1", block);
  if (divides_channels ? shape[1] % (std::int64_t{block} * block) != 0
                       : shape[2] % block != 0 || shape[3] % block != 0) {
    op.fail(ErrorCode::shape_mismatch, "blocks of {0}x{0} do not divide {1}", block, shape);
  }
  return node;
}

}  // namespace

Tensor full(const Shape& shape, const Operand& value, DataType type) {
  const Call op("full");
  const NodePtr node = op.node(cast(tensor(single_value(op, value, type)), type));
  return op.remap(node, sizes_of(shape), [](const Exprs& /*at*/) { return Exprs{}; });
}

Tensor arange(double start, double stop, double step, DataType type) {
  const Call op("arange");
  const double count = std::max(std::ceil((stop - start) / step), 0.0);
  if (step == 0 || std::isnan(count) || type == DataType::boolean) {
    op.fail(ErrorCode::invalid_argument, "there is no {} range from {} to {} in steps of {}", type, start, stop, step);
  }
  const NodePtr first = op.node_or_number(start, type);
  const NodePtr stride = op.node_or_number(step, is_floating(type) ? type : DataType::int64);
  return tensor(
      op.map({static_cast<std::int64_t>(std::min(count, 0x1p62))}, type, [&](Recorder& recorder, const Exprs& at) {
        const Expr steps = is_floating(type) ? to_float(at[0]) : at[0];
        return graph::as_type(recorder.load(first, {}) + steps * recorder.load(stride, {}), type);
      }));
}

Tensor reshape(const Tensor& x, const Ints& sizes) {
  const Call op("reshape");
  const NodePtr node = op.node(x);
  Sizes resolved = sizes.values();
  if (const auto rest = std::find(resolved.begin(), resolved.end(), -1); rest != resolved.end()) {
    *rest = 1;
    const std::int64_t others = op.shape(resolved).elements();
    if (others == 0) op.fail(ErrorCode::shape_mismatch, "any size could stand for -1 in [{}]", join(sizes.values()));
    *rest = node->shape.elements() / others;
  }
  const Shape shape = op.shape(resolved);
  if (shape.elements() != node->shape.elements()) {
    op.fail(ErrorCode::shape_mismatch, "{} cannot become [{}]", node->shape, join(sizes.values()));
  }
  return tensor(graph::reshaped(node, shape));
}

Tensor squeeze(const Tensor& x, const Ints& axes) {
  const Call op("squeeze");
  const Shape shape = op.node(x)->shape;
  const std::vector<bool> listed = op.axis_set(axes, shape);
  Sizes sizes;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (listed[axis] && shape[axis] != 1)
      op.fail(ErrorCode::shape_mismatch, "axis {} of {} is not of size 1", axis, shape);
    if (axes.values().empty() ? shape[axis] != 1 : !listed[axis]) sizes.push_back(shape[axis]);
  }
  return reshape(x, sizes);
}

Tensor unsqueeze(const Tensor& x, const Ints& axes) {
  const Call op("unsqueeze");
  const Shape shape = op.node(x)->shape;
  Sizes sizes;
  const std::int64_t* next = shape.begin();
  for (const bool added : op.axis_set(axes, shape, shape.rank() + count_of(axes.values())))
    sizes.push_back(added ? 1 : *next++);
  return reshape(x, op.shape(sizes));
}

Tensor transpose(const Tensor& x, const Ints& order) {
  const Call op("transpose");
  const NodePtr node = op.node(x);
  const Shape& shape = node->shape;
  std::vector<int> from(shape.rank());
  std::iota(from.rbegin(), from.rend(), 0);
  if (!order.values().empty()) {
    if (op.axis_set(order, shape) != std::vector<bool>(from.size(), true)) {
      op.fail(ErrorCode::invalid_argument, "[{}] is not an order of all the axes of {}", join(order.values()), shape);
    }
    for (std::size_t i = 0; i < from.size(); ++i) from[i] = op.axis(order.values()[i], shape);
  }
  Sizes sizes;
  for (const int axis : from) sizes.push_back(shape[axis]);
  return op.remap(node, sizes, [&](const Exprs& at) {
    Exprs source = at;
    for (std::size_t i = 0; i < from.size(); ++i) source[from[i]] = at[i];
    return source;
  });
}

Tensor broadcast_to(const Tensor& x, const Shape& shape) {
  const Call op("broadcast_to");
  const NodePtr node = op.node(x);
  if (op.broadcast({node->shape, shape}) != shape)
    op.fail(ErrorCode::shape_mismatch, "{} does not broadcast to {}", node->shape, shape);
  return op.remap(node, sizes_of(shape),
                  [&](const Exprs& at) { return Exprs(at.end() - node->shape.rank(), at.end()); });
}

Tensor tile(const Tensor& x, const Ints& repeats) {
  const Call op("tile");
  const NodePtr node = op.node(x);
  Sizes sizes = op.per_axis("repeats", repeats, node->shape.rank(), 0);
  for (int axis = 0; axis < count_of(sizes); ++axis) sizes[axis] *= node->shape[axis];
  return op.remap(node, sizes, [&](Exprs at) {
    for (int axis = 0; axis < count_of(at); ++axis) at[axis] = remainder(at[axis], node->shape[axis]);
    return at;
  });
}

Tensor flip(const Tensor& x, const Ints& axes) {
  const Call op("flip");
  const NodePtr node = op.node(x);
  const std::vector<bool> listed = op.axis_set(axes, node->shape);
  return op.remap(node, sizes_of(node->shape), [&](Exprs at) {
    for (int axis = 0; axis < count_of(at); ++axis)
      at[axis] = listed[axis] ? node->shape[axis] - 1 - at[axis] : at[axis];
    return at;
  });
}

Tensor slice(const Tensor& x, const Slice& range) {
  const Call op("slice");
  const NodePtr node = op.node(x);
  const int axis = op.axis(range.axis, node->shape);
  if (range.step == 0) op.fail(ErrorCode::invalid_argument, "the step is 0");
  const std::int64_t size = node->shape[axis];
  const std::int64_t step = std::clamp(range.step, -size - 1, size + 1);
  const std::int64_t lowest = step > 0 ? 0 : -1;
  const auto resolve = [&](const std::optional<std::int64_t>& bound, bool at_low_end) {
    if (!bound) return at_low_end ? lowest : lowest + size;
    return std::clamp(*bound < 0 ? *bound + size : *bound, lowest, lowest + size);
  };
  const std::int64_t start = resolve(range.start, step > 0);
  const std::int64_t span = resolve(range.stop, step < 0) - start;
  Sizes sizes = sizes_of(node->shape);
  sizes[axis] = std::max<std::int64_t>(ceil_div(step > 0 ? span : -span, std::abs(step)), 0);
  return op.remap(node, sizes, [&](Exprs at) {
    at[axis] = at[axis] * step + start;
    return at;
  });
}

std::vector<Tensor> split(const Tensor& x, const Ints& sizes, int axis) {
  const Call op("split");
  const Shape shape = op.node(x)->shape;
  const Sizes lengths = op.per_axis("sizes", sizes, count_of(sizes.values()), 0);
  if (std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0}) != shape[op.axis(axis, shape)]) {
    op.fail(ErrorCode::shape_mismatch, "parts of [{}] do not make up axis {} of {}", join(lengths), axis, shape);
  }
  std::vector<Tensor> parts;
  std::int64_t start = 0;
  for (const std::int64_t length : lengths) {
    parts.push_back(slice(x, {axis, start, start + length}));
    start += length;
  }
  return parts;
}

Tensor concat(const std::vector<Tensor>& parts, int axis) {
  const Call op("concat");
  if (parts.empty()) op.fail(ErrorCode::invalid_argument, "there is nothing to join");
  const auto filled =
      std::find_if(parts.begin(), parts.end(), [&](const Tensor& part) { return op.node(part)->shape.elements() > 0; });
  const NodePtr first = op.node(filled == parts.end() ? parts[0] : *filled);
  axis = op.axis(axis, first->shape);
  std::vector<NodePtr> level;
  for (const Tensor& part : parts) {
    const NodePtr node = op.node(part);
    op.require_same_type(first, node);
    // An empty part may have any shape, as a cache has before its first entry.
    if (node->shape.elements() == 0 && filled != parts.end()) continue;
    level.push_back(node);
    Sizes others = sizes_of(node->shape);
    if (axis < count_of(others)) others[axis] = first->shape[axis];
    if (others != sizes_of(first->shape)) {
      op.fail(ErrorCode::shape_mismatch, "{} and {} differ in more than axis {}", first->shape, node->shape, axis);
    }
  }
  while (level.size() > 1) {
    std::vector<NodePtr> joined;
    for (std::size_t i = 0; i < level.size(); i += kMostParts) {
      joined.push_back(join_parts(op, std::span(level).subspan(i, std::min(kMostParts, level.size() - i)), axis));
    }
    level = std::move(joined);
  }
  return tensor(level[0]);
}

Tensor pad(const Tensor& x, const Ints& before, const Ints& after, const PadOptions& options) {
  const Call op("pad");
  const NodePtr node = op.node(x);
  const Shape& shape = node->shape;
  const NodePtr value = single_value(op, tensor(op.nodes({x, options.value}, Accepts::anything)[1]), node->type);
  const Sizes low = op.per_axis("before", before, shape.rank(), -Shape::kMaxElements);
  const Sizes high = op.per_axis("after", after, shape.rank(), -Shape::kMaxElements);
  Sizes sizes;
  Sizes kept;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    sizes.push_back(low[axis] + shape[axis] + high[axis]);
    kept.push_back(std::min<std::int64_t>(low[axis], 0) + shape[axis] + std::min<std::int64_t>(high[axis], 0));
    if (sizes[axis] < 0 || (kept[axis] <= 0 && sizes[axis] > 0 && options.border != Border::constant)) {
      op.fail(ErrorCode::shape_mismatch, "axis {} of {} has too few elements to pad by {} and {}", axis, shape,
              low[axis], high[axis]);
    }
  }
  return tensor(op.map(sizes, node->type, [&](Recorder& recorder, Exprs at) {
    Expr inside = recorder.literal(Kind::boolean, 1);
    for (int axis = 0; axis < shape.rank(); ++axis) {
      // Elements are removed first, so the border is that of what is kept.
      const Expr index = at[axis] - std::max<std::int64_t>(low[axis], 0);
      const bool grows = low[axis] > 0 || high[axis] > 0;
      if (options.border == Border::constant) inside = inside && in_range(index, kept[axis]);
      at[axis] = (grows ? bordered(index, kept[axis], options.border) : index) - std::min<std::int64_t>(low[axis], 0);
    }
    return select(inside, recorder.load(node, at), recorder.load(value, {}));
  }));
}

Tensor depth_to_space(const Tensor& x, int block, BlockOrder order) {
  const Call op("depth_to_space");
  const NodePtr node = block_input(op, x, block, true);
  const Shape& shape = node->shape;
  const std::int64_t area = std::int64_t{block} * block;
  return op.remap(node, {shape[0], shape[1] / area, shape[2] * block, shape[3] * block}, [&](const Exprs& at) {
    const Expr pixel = remainder(at[2], block) * block + remainder(at[3], block);
    const Expr channel = order == BlockOrder::blocks_first ? pixel * (shape[1] / area) + at[1] : at[1] * area + pixel;
    return Exprs{at[0], channel, quotient(at[2], block), quotient(at[3], block)};
  });
}

Tensor space_to_depth(const Tensor& x, int block, BlockOrder order) {
  const Call op("space_to_depth");
  const NodePtr node = block_input(op, x, block, false);
  const Shape& shape = node->shape;
  const std::int64_t area = std::min(std::int64_t{block} * block, Shape::kMaxElements + 1);
  return op.remap(node, {shape[0], shape[1] * area, shape[2] / block, shape[3] / block}, [&](const Exprs& at) {
    const bool blocks_first = order == BlockOrder::blocks_first;
    const Expr pixel = blocks_first ? quotient(at[1], shape[1]) : remainder(at[1], area);
    const Expr channel = blocks_first ? remainder(at[1], shape[1]) : quotient(at[1], area);
    return Exprs{at[0], channel, at[2] * block + quotient(pixel, block), at[3] * block + remainder(pixel, block)};
  });
}

Tensor triu(const Tensor& x, std::int64_t diagonal) { return triangle(Call("triu"), x, diagonal, 1); }
Tensor tril(const Tensor& x, std::int64_t diagonal) { return triangle(Call("tril"), x, diagonal, -1); }

}  // namespace gltensor
