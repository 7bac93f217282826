// Shapes, and operators that move values to places which the shapes decide.
#include <algorithm>
#include <numeric>

#include "tflite/arguments.h"

namespace gltensor::tflite {
namespace {

Tensor import_reshape(Arguments& node) {
  const Tensor given = node.raw("shape");
  Sizes sizes = node.integers(given && given.shape().rank() == 1 ? "shape" : "new_shape");
  const Tensor x = node.tensor("x");
  // Early files spell a scalar so.
  if (sizes == Sizes{0} && x.shape().elements() == 1) sizes.clear();
  return reshape(x, sizes);
}

Tensor import_concatenation(Arguments& node) {
  std::vector<Tensor> parts;
  for (std::size_t i = 0; i < node.inputs(); ++i) parts.push_back(node.operand(i));
  return concat(parts, node.axis_in(parts[0], node.integer("axis")));
}

Tensor import_pack(Arguments& node) {
  std::vector<Tensor> parts;
  for (std::size_t i = 0; i < node.inputs(); ++i) parts.push_back(node.tensor(i));
  return stacked(parts, node.small("axis"));
}

Results import_unpack(Arguments& node) {
  const Tensor x = node.tensor("x");
  const int axis = node.axis_in(x, node.integer("axis"));
  if (x.shape()[axis] != node.outputs())
    fail(ErrorCode::shape_mismatch, "{} does not unpack into {}", x.shape(), node.outputs());
  Items parts;
  for (std::int64_t i = 0; i < node.outputs(); ++i) parts.emplace_back(element(x, axis, i));
  return parts;
}

Results import_split(Arguments& node) {
  const Tensor x = node.x();
  const int axis = node.axis_in(x, node.integer("axis"));
  Sizes sizes = node.has("sizes") ? node.integers("sizes") : Sizes(node.outputs(), x.shape()[axis] / node.outputs());
  if (const auto rest = std::find(sizes.begin(), sizes.end(), -1); rest != sizes.end())
    *rest = std::accumulate(sizes.begin(), sizes.end(), x.shape()[axis] - 1, std::minus());
  return split(x, sizes, axis);
}

Tensor padded(Arguments& node, Border border) {
  const Tensor x = node.x();
  const int rank = x.shape().rank();
  const Sizes amounts = node.integers("paddings", std::size_t{2} * rank);
  Sizes before(rank);
  Sizes after(rank);
  for (std::size_t axis = 0; axis < before.size(); ++axis) {
    before[node.axis_in(x, static_cast<int>(axis))] = amounts[2 * axis];
    after[node.axis_in(x, static_cast<int>(axis))] = amounts[2 * axis + 1];
  }
  return pad(x, before, after, {border, node.has("value") ? Operand(node.tensor("value")) : node.zero()});
}

Tensor import_slice(Arguments& node) {
  Tensor x = node.x();
  const Sizes starts = node.integers("begin", x.shape().rank());
  const Sizes sizes = node.integers("size", starts.size());
  for (int i = 0; i < count_of(starts); ++i) {
    const int axis = node.axis_in(x, i);
    const std::int64_t end = sizes[i] == -1 ? x.shape()[axis] : starts[i] + sizes[i];
    if (starts[i] < 0 || end < starts[i] || end > x.shape()[axis])
      fail(ErrorCode::invalid_argument, "{} from {} is outside axis {}, of {}", sizes[i], starts[i], i,
           x.shape()[axis]);
    if (end - starts[i] < x.shape()[axis]) x = slice(x, {axis, starts[i], end});
  }
  return x;
}

/// Python's indexing, with a bit in each mask for each entry.
Tensor import_strided_slice(Arguments& node) {
  Tensor x = node.x();
  const int rank = x.shape().rank();
  const Sizes starts = node.integers("begin");
  const Sizes ends = node.integers("end", starts.size());
  const Sizes steps = node.integers("strides", starts.size());
  if (count_of(starts) > 2 * Shape::kMaxRank) fail(ErrorCode::limit_exceeded, "it has {} entries", starts.size());
  const auto has = [&](const char* mask, int entry) { return (node.integer(mask) >> entry & 1) != 0; };
  Sizes sizes;
  int next = 0;
  const auto keep_until = [&](int end) {
    for (; next < end; ++next) sizes.push_back(x.shape()[node.axis_in(x, next)]);
  };
  bool keeps_axes = true;
  for (int i = 0; i < count_of(starts); ++i) {
    if (has("ellipsis_mask", i)) {
      int later = 0;
      for (int k = i + 1; k < count_of(starts); ++k) later += has("new_axis_mask", k) ? 0 : 1;
      keep_until(rank - later);
    } else if (has("new_axis_mask", i)) {
      sizes.push_back(1);
      keeps_axes = false;
    } else if (const int axis = node.axis_in(x, next); has("shrink_axis_mask", i)) {
      const std::int64_t index = has("begin_mask", i) ? 0 : starts[i] + (starts[i] < 0 ? x.shape()[axis] : 0);
      if (index < 0 || index >= x.shape()[axis])
        fail(ErrorCode::invalid_argument, "axis {} has no element {}", next, starts[i]);
      x = slice(x, {axis, index, index + 1});
      keeps_axes = false;
      ++next;
    } else {
      Slice range{.axis = axis, .step = steps[i]};
      if (!has("begin_mask", i)) range.start = starts[i];
      if (!has("end_mask", i)) range.stop = ends[i] + (node.flag("offset") ? starts[i] : 0);
      x = slice(x, range);
      keep_until(next + 1);
    }
  }
  keep_until(rank);
  return keeps_axes ? x : reshape(node.in_file_order(x), sizes);
}

/// The amounts before and after each axis of `x`, from pairs for those after the first.
std::pair<Sizes, Sizes> spatial_amounts(const Sizes& pairs, int rank, int sign) {
  std::pair amounts{Sizes(rank), Sizes(rank)};
  for (std::size_t i = 0; i < pairs.size(); ++i)
    (i % 2 == 0 ? amounts.first : amounts.second)[1 + i / 2] = sign * pairs[i];
  return amounts;
}

Shape block_of(Arguments& node, const Tensor& x) {
  const Shape block(node.integers("block"));
  if (block.elements() == 0 || block.rank() >= x.shape().rank())
    fail(ErrorCode::shape_mismatch, "blocks of {} do not suit {}", block, x.shape());
  return block;
}

Tensor import_space_to_batch(Arguments& node) {
  Tensor x = node.tensor("x");
  const Shape block = block_of(node, x);
  const auto [before, after] =
      spatial_amounts(node.integers("paddings", std::size_t{2} * block.rank()), x.shape().rank(), 1);
  x = pad(x, before, after, {.value = node.zero()});
  // The last axis first, so that its place in the block varies fastest.
  for (int axis = block.rank(); axis > 0; --axis) {
    Sizes sizes = sizes_of(x);
    sizes[axis] /= block[axis - 1];
    Sizes apart = sizes;
    apart.insert(apart.begin() + axis + 1, block[axis - 1]);
    sizes[0] *= block[axis - 1];
    x = reshape(moved(reshape(x, apart), axis + 1, 0), sizes);
  }
  return x;
}

Tensor import_batch_to_space(Arguments& node) {
  Tensor x = node.tensor("x");
  const Shape block = block_of(node, x);
  for (int axis = 1; axis <= block.rank(); ++axis) {
    Sizes sizes = sizes_of(x);
    sizes[0] /= block[axis - 1];
    Sizes apart = sizes;
    apart.insert(apart.begin(), block[axis - 1]);
    sizes[axis] *= block[axis - 1];
    x = reshape(moved(reshape(x, apart), 0, axis + 1), sizes);
  }
  const auto [before, after] =
      spatial_amounts(node.integers("crops", std::size_t{2} * block.rank()), x.shape().rank(), -1);
  return pad(x, before, after);
}

Tensor import_reverse(Arguments& node) {
  Tensor x = node.x();
  for (const std::int64_t axis : node.integers("axes")) x = flip(x, node.axis_in(x, axis));
  return x;
}

Tensor import_range(Arguments& node) {
  const auto exact = [&](const char* name) {
    const std::vector<double> values = node.numbers(name);
    return values.size() == 1 ? values[0] : node.number(name);
  };
  return arange(exact("start"), exact("limit"), exact("delta"), node.output().type);
}

Tensor import_broadcast_args(Arguments& node) {
  return list_of(sizes_of(full(Shape(node.integers("a")), 0) + full(Shape(node.integers("b")), 0)));
}

Tensor import_squeeze(Arguments& node) {
  const Sizes axes = node.integers("axes");
  // With none listed, an axis goes if it has one row.
  if (axes.empty()) static_cast<void>(model::settled(node.items()[0]));
  return squeeze(node.tensor("x"), axes);
}

Tensor with_diagonal(const Tensor& diagonal, std::int64_t rows, std::int64_t columns, const Operand& rest) {
  return where(positions(rows, 0, 2) == positions(columns),
               rows <= columns ? unsqueeze(diagonal, -1) : unsqueeze(diagonal, -2), rest);
}

Tensor import_matrix_diag(Arguments& node) {
  const Tensor x = node.tensor("x");
  return with_diagonal(x, x.shape()[-1], x.shape()[-1], node.zero());
}

Tensor import_matrix_set_diag(Arguments& node) {
  const Tensor x = node.tensor("x");
  return with_diagonal(node.tensor("diagonal"), x.shape()[-2], x.shape()[-1], x);
}

}  // namespace

Operators indexing_operators() {
  using Node = Arguments&;
  Operators rows{
      {"BATCH_TO_SPACE_ND", "x #block #crops", "", import_batch_to_space},
      {"BROADCAST_TO", "x #shape", "",
       [](Node node) { return broadcast_to(node.tensor("x"), Shape(node.integers("shape"))); }},
      {"CONCATENATION", "x*", "axis " GLTENSOR_FUSED_ACTIVATION, import_concatenation},
      {"DEPTH_TO_SPACE", "x", "block", [](Node node) { return depth_to_space(node.image(), node.small("block")); }},
      {"EXPAND_DIMS", "x #axis", "", [](Node node) { return unsqueeze(node.tensor("x"), node.integer("axis")); }},
      {"FILL", "#shape x", "",
       [](Node node) { return full(Shape(node.integers("shape")), node.tensor("x"), node.tensor("x").type()); }},
      {"MATRIX_DIAG", "x", "", import_matrix_diag},
      {"MATRIX_SET_DIAG", "x diagonal", "", import_matrix_set_diag},
      {"MIRROR_PAD", "x #paddings", "mode=REFLECT|SYMMETRIC",
       [](Node node) { return padded(node, node.mode("mode") == "REFLECT" ? Border::reflect : Border::symmetric); }},
      {"PACK", "x*", "_ axis", import_pack},
      {"PAD", "x #paddings value?", "", [](Node node) { return padded(node, Border::constant); }},
      {"PADV2", "x #paddings value?", "", [](Node node) { return padded(node, Border::constant); }},
      {"RESHAPE", "x #shape?", "new_shape:v", import_reshape},
      {"REVERSE_V2", "x #axes", "", import_reverse},
      {"SLICE", "x #begin #size", "", import_slice},
      {"SPACE_TO_BATCH_ND", "x #block #paddings", "", import_space_to_batch},
      {"SPACE_TO_DEPTH", "x", "block", [](Node node) { return space_to_depth(node.image(), node.small("block")); }},
      {"SPLIT", "#axis x", "", import_split},
      {"SPLIT_V", "x #sizes #axis", "", import_split},
      {"SQUEEZE", "x", "axes:v", import_squeeze},
      {"STRIDED_SLICE", "x #begin #end #strides",
       "begin_mask end_mask ellipsis_mask new_axis_mask shrink_axis_mask offset:b", import_strided_slice},
      {"TILE", "x #repeats", "",
       [](Node node) { return tile(node.tensor("x"), node.integers("repeats", node.raw("x").shape().rank())); }},
      {"TRANSPOSE", "x #order", "",
       [](Node node) { return transpose(node.tensor("x"), node.integers("order", node.raw("x").shape().rank())); }},
      {"UNPACK", "x", "_ axis", import_unpack},
      {"ZEROS_LIKE", "~x", "", [](Node node) { return full(node.raw("x").shape(), 0); }},
  };
  for (Operator& row : rows) row.moves = true;
  rows.insert(rows.end(),
              {
                  {"BROADCAST_ARGS", "#a #b", "", import_broadcast_args},
                  {"RANGE", "#start #limit #delta", "", import_range},
                  {"RANK", "~x", "", [](Node node) { return full({}, node.raw("x").shape().rank(), DataType::int32); }},
                  {"SHAPE", "~x", "", [](Node node) { return list_of(sizes_of(node.raw("x"))); }},
              });
  return rows;
}

}  // namespace gltensor::tflite
