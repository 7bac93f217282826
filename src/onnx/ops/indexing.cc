// Shapes, constants and index maps.
#include <algorithm>

#include "graph/node.h"
#include "onnx/arguments.h"

namespace gltensor::onnx {
namespace {

/// A position between axes, which counts from the end if it is negative.
std::int64_t boundary(std::int64_t position, int rank) { return position < 0 ? position + rank : position; }

Tensor import_constant(const Arguments& node) {
  if (node.has("value")) return node.tensor("value");
  if (node.has("sparse_value")) return node.tensor("sparse_value");
  if (node.has("value_int")) return Tensor::constant({}, {node.integer("value_int")});
  if (node.has("value_ints")) return list_of(node.integers("value_ints"));
  if (node.has("value_float")) return Tensor::constant({}, {node.number("value_float")});
  if (!node.has("value_floats")) fail(ErrorCode::bad_file, "it lacks its value");
  const std::vector<double> values = node.numbers("value_floats");
  return Tensor::constant({std::ssize(values)}, std::vector<float>(values.begin(), values.end()));
}

Tensor import_constant_of_shape(const Arguments& node) {
  const Shape shape(node.integers("shape"));
  const Tensor value = node.tensor("value");
  return value ? full(shape, value, value.type()) : full(shape, 0);
}

Tensor import_range(const Arguments& node) {
  const DataType type = node.x().type();
  if (is_floating(type)) return arange(node.number("start"), node.number("limit"), node.number("delta"), type);
  // Unsigned, in which the distance between any two integers is exact.
  const std::int64_t start = node.integer("start");
  const std::int64_t limit = node.integer("limit");
  const std::int64_t delta = node.integer("delta");
  if (delta == 0) fail(ErrorCode::invalid_argument, "its delta is 0");
  const auto distance = [](std::int64_t a, std::int64_t b) {
    return static_cast<std::uint64_t>(std::max(a, b)) - static_cast<std::uint64_t>(std::min(a, b));
  };
  const bool is_empty = delta > 0 ? limit <= start : limit >= start;
  const std::uint64_t count = is_empty ? 0 : (distance(start, limit) - 1) / distance(delta, 0) + 1;
  return arange(0, static_cast<double>(count), 1, type) * delta + start;
}

Tensor import_shape(const Arguments& node) {
  const auto bound = [&](const char* name, int fallback) {
    return node.shape().begin() +
           std::clamp<std::int64_t>(boundary(node.integer(name, fallback), node.rank()), 0, node.rank());
  };
  const std::int64_t* start = bound("start", 0);
  return list_of({start, std::max(start, bound("end", node.rank()))});
}

Tensor import_reshape(const Arguments& node) {
  Sizes sizes = node.integers("shape");
  if (node.flag("allowzero")) return reshape(node.x(), sizes);
  Sizes source = sizes_of(node.x());
  Sizes others = sizes;
  for (int axis = 0; axis < count_of(sizes); ++axis) {
    if (sizes[axis] != 0) continue;
    sizes[axis] = node.shape()[axis];
    source[axis] = others[axis] = 1;
  }
  // The copied axes are left out in finding -1, so that an empty batch does not leave it open.
  if (const auto rest = std::find(others.begin(), others.end(), -1); rest != others.end()) {
    *rest = 1;
    sizes[rest - others.begin()] = product_of(source) / std::max<std::int64_t>(Shape(others).elements(), 1);
  }
  return reshape(node.x(), sizes);
}

Tensor import_flatten(const Arguments& node) {
  const std::int64_t axis = boundary(node.integer("axis", 1), node.rank());
  if (axis < 0 || axis > node.rank())
    fail(ErrorCode::shape_mismatch, "{} has no axis {}", node.shape(), node.integer("axis", 1));
  const auto sizes = graph::span_of(node.shape());
  return reshape(node.x(), {product_of(sizes.first(axis)), product_of(sizes.subspan(axis))});
}

Tensor import_expand(const Arguments& node) {
  Sizes sizes = node.integers("shape");
  if (count_of(sizes) < node.rank()) sizes.insert(sizes.begin(), node.rank() - sizes.size(), 1);
  for (int axis = -node.rank(); axis < 0; ++axis) {
    if (std::int64_t& size = sizes.end()[axis]; size == 1) size = node.shape()[axis];
  }
  return broadcast_to(node.x(), Shape(sizes));
}

Item import_slice(const Arguments& node) {
  const Sizes starts = node.integers("starts");
  const Sizes ends = node.integers("ends", starts.size());
  const Sizes steps = node.integers("steps", starts.size(), 1);
  const std::vector<int> axes = node.axes(count_of(starts));
  if (axes.size() != starts.size())
    fail(ErrorCode::bad_file, "it has {} axes for {} starts", axes.size(), starts.size());
  Tensor result = node.x();
  std::optional<model::Rows> rows;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    // The first few rows keep their padding, as a detector's best boxes do.
    if (const Tensor count = starts[i] == 0 && ends[i] > 1 && steps[i] == 1 ? node.take_count(0, axes[i]) : Tensor())
      rows = {axes[i], ends[i] < node.shape()[axes[i]] ? minimum(count, ends[i]) : count};
    // Unlike in Python, a start before the beginning is the first element even when going backwards.
    result = slice(result, {axes[i], std::max(starts[i], -node.shape()[axes[i]]), ends[i], steps[i]});
  }
  return rows ? Item(result, *rows) : result;
}

Results import_split(const Arguments& node) {
  const int axis = node.axis(0);
  Sizes sizes = node.integers("split");
  if (sizes.empty()) {
    const std::int64_t parts = node.integer("num_outputs", node.declared_outputs());
    if (parts < 1 || parts != node.declared_outputs()) {
      fail(ErrorCode::bad_file, "its num_outputs is {}, but it has {}", parts, node.declared_outputs());
    }
    const std::int64_t length = node.shape()[axis];
    const std::int64_t each = ceil_div(length, parts);
    for (std::int64_t i = 0; i < parts; ++i) sizes.push_back(std::clamp<std::int64_t>(length - i * each, 0, each));
  }
  return split(node.x(), sizes, axis);
}

Tensor import_pad(const Arguments& node) {
  const std::vector<int> axes = node.axes(node.rank());
  const Sizes amounts = node.integers("pads", 2 * axes.size());
  Sizes before(node.rank());
  Sizes after(node.rank());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    before[axes[i]] = amounts[i];
    after[axes[i]] = amounts[axes.size() + i];
  }
  const auto border = node.mode<Border>(
      "mode",
      {{"constant", Border::constant}, {"reflect", Border::reflect}, {"edge", Border::edge}, {"wrap", Border::wrap}});
  return pad(node.x(), before, after, {border, node.has("value") ? node.operand("value") : 0});
}

Results import_dropout(const Arguments& node) {
  const bool trains = node.opset() < 7 ? !node.flag("is_test") : node.flag("training_mode");
  if (trains && node.number("ratio", 0.5F) != 0) {
    fail(ErrorCode::unsupported, "it is in training mode, which drops values at random");
  }
  if (node.outputs() < 2) return node.x();
  return std::vector{node.x(), full(node.shape(), 1, node.opset() < 10 ? node.x().type() : DataType::boolean)};
}

Tensor import_depth_to_space(const Arguments& node) {
  return depth_to_space(node.x(), node.small("blocksize"),
                        node.mode("mode") == "CRD" ? BlockOrder::channels_first : BlockOrder::blocks_first);
}

/// A negative index counts from the end of the rows, and not of their padding.
Tensor import_gather(const Arguments& node) {
  const Tensor indices = node.tensor("indices");
  const Tensor count = node.take_count(0, node.axis(0));
  return gather(node.x(), count ? where(indices < 0, indices + cast(count, indices.type()), indices) : indices,
                node.axis(0));
}

Tensor import_gather_nd(const Arguments& node) {
  Tensor indices = node.tensor("indices");
  const int batch = node.small("batch_dims", 0);
  for (int i = 0; batch >= 0 && i < std::min<std::int64_t>(indices.shape()[-1], node.rank()); ++i) {
    const Tensor count = node.take_count(0, batch + i);
    if (count)
      indices =
          where((indices < 0) & (positions(indices.shape()[-1]) == i), indices + cast(count, indices.type()), indices);
  }
  return gather_nd(node.x(), indices, batch);
}

Tensor import_squeeze(const Arguments& node) {
  const Sizes axes = node.integers("axes");
  // With none listed, an axis goes if it has one row.
  return squeeze(axes.empty() ? model::settled(node.items()[0]) : node.x(), axes);
}

Tensor import_center_crop_pad(const Arguments& node) {
  const std::vector<int> axes = node.axes(node.rank());
  const Shape wanted(node.integers("shape", axes.size()));
  Sizes before(node.rank());
  Sizes after(node.rank());
  for (int i = 0; i < count_of(axes); ++i) {
    const std::int64_t more = wanted[i] - node.shape()[axes[i]];
    before[axes[i]] = more / 2;
    after[axes[i]] = more - more / 2;
  }
  return pad(node.x(), before, after);
}

Tensor import_eye_like(const Arguments& node) {
  if (node.rank() != 2) fail(ErrorCode::shape_mismatch, "it needs a matrix, but was given {}", node.shape());
  return cast(positions(node.shape()[1]) - positions(node.shape()[0], 0, 2) == node.small("k", 0),
              node.type("dtype", node.x().type()));
}

Tensor import_reverse_sequence(const Arguments& node) {
  const int axis = node.flag("time_axis") ? 1 : 0;
  return model::reversed_within(node.x(), axis, node.tensor("sequence_lens"), 1 - axis);
}

Tensor import_trilu(const Arguments& node) {
  return (node.flag("upper", true) ? triu : tril)(node.x(), node.integer("k", 0));
}

}  // namespace

Operators indexing_operators() {
  using Node = const Arguments&;
  return {
      {"CenterCropPad", 18, "x #shape", "axes", import_center_crop_pad},
      {"Concat", 4, "x*", "axis", [](Node node) { return concat(node.inputs(), node.axis()); }},
      {"Constant", 1, "", "value sparse_value value_float value_floats value_int value_ints", import_constant},
      {"ConstantOfShape", 9, "#shape", "value", import_constant_of_shape},
      {"DepthToSpace", 1, "x", "blocksize mode=DCR|CRD", import_depth_to_space},
      {"Dropout", 6, "x #ratio? #training_mode?", "is_test ratio seed", import_dropout},
      {"Expand", 8, "x #shape", "", import_expand},
      {"EyeLike", 9, "~x", "dtype:type k", import_eye_like},
      {"Flatten", 1, "x", "axis", import_flatten},
      {"Gather", 1, "x indices", "axis", import_gather},
      {"GatherElements", 11, "x indices", "axis",
       [](Node node) { return gather_elements(node.x(), node.tensor("indices"), node.axis(0)); }},
      {"GatherND", 11, "x indices", "batch_dims", import_gather_nd},
      {"Identity", 1, "@x", "", [](Node node) { return node.items()[0]; }},
      {"Pad", 2, "x #pads? value? #axes?", "mode=constant|reflect|edge|wrap pads value", import_pad},
      {"Range", 11, "#start #limit #delta", "stash_type", import_range},
      {"Reshape", 5, "x #shape", "allowzero", import_reshape},
      {"ReverseSequence", 10, "x sequence_lens", "batch_axis time_axis", import_reverse_sequence},
      {"Shape", 1, "~x", "start end", import_shape},
      {"Size", 1, "~x", "", [](Node node) { return Tensor::constant({}, {node.shape().elements()}); }},
      {"Slice", 1, "x", "starts ends axes", import_slice},
      {"Slice", 10, "x #starts #ends #axes? #steps?", "", import_slice},
      {"SpaceToDepth", 1, "x", "blocksize",
       [](Node node) { return space_to_depth(node.x(), node.small("blocksize")); }},
      {"Split", 2, "x #split?", "axis num_outputs split", import_split},
      {"Squeeze", 1, "x #axes?", "axes", import_squeeze},
      {"Tile", 6, "x #repeats", "", [](Node node) { return tile(node.x(), node.integers("repeats", node.rank())); }},
      {"Transpose", 1, "x", "perm", [](Node node) { return transpose(node.x(), node.integers("perm")); }},
      {"Trilu", 14, "x #k?", "upper", import_trilu},
      {"Unsqueeze", 1, "x #axes?", "axes", [](Node node) { return unsqueeze(node.x(), node.integers("axes")); }},
  };
}

}  // namespace gltensor::onnx
