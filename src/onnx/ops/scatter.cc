// Operators that put values at positions.
#include "model/scatter.h"

#include <algorithm>

#include "onnx/arguments.h"
#include "onnx/ops/windows.h"

namespace gltensor::onnx {
namespace {

using model::Merge;

Merge merge_of(const Arguments& node) {
  return node.mode<Merge>("reduction", {{"none", Merge::replace},
                                        {"add", Merge::add},
                                        {"mul", Merge::multiply},
                                        {"max", Merge::largest},
                                        {"min", Merge::smallest}});
}

Tensor import_scatter_elements(const Arguments& node) {
  return scatter_elements(node.x(), node.tensor("indices"), node.tensor("updates"), node.axis(0), merge_of(node));
}

Tensor import_tensor_scatter(const Arguments& node) {
  const Tensor update = node.tensor("update");
  const int axis = node.axis(-2);
  const std::int64_t length = node.shape()[axis];
  Tensor offset = positions(length, axis, node.rank());
  if (node.has("write_indices")) offset = offset - aligned(as_int(node.tensor("write_indices")), 0, node.rank());
  if (node.mode("mode") == "circular") offset = mod(offset, length);
  const std::int64_t count = update.shape()[axis];
  if (count == 0) return node.x();
  const Tensor written = gather_elements(update, broadcast_to(clip(offset, 0, count - 1), node.shape()), axis);
  return where((offset >= 0) & (offset < count), written, node.x());
}

Tensor import_one_hot(const Arguments& node) {
  const auto depth = static_cast<std::int64_t>(node.number("depth"));
  const int axis = node.small("axis", -1);
  const Tensor index = unsqueeze(cast(node.x(), DataType::int64), axis);
  const Tensor values = node.tensor("values");
  const Tensor slots =
      cast(positions(depth, axis < 0 ? axis + node.rank() + 1 : axis, node.rank() + 1), DataType::int64);
  return where(where(index < 0, index + depth, index) == slots, element(values, 0, 1), element(values, 0, 0));
}

Tensor import_max_unpool(const Arguments& node) {
  const std::size_t axes = spatial_axes(node.x()).size();
  const Sizes window = node.integers("kernel_shape", axes);
  const Sizes strides = node.integers("strides", axes, 1);
  const Sizes pads = node.integers("pads", 2 * axes, 0);
  Sizes sizes = sizes_of(node.x());
  for (std::size_t i = 0; i < axes; ++i) {
    if (std::max({std::abs(window[i] / 2), std::abs(strides[i] / 2), std::abs(pads[i] / 2),
                  std::abs(pads[axes + i] / 2)}) > Shape::kMaxElements)
      fail(ErrorCode::limit_exceeded, "its window is too large");
    sizes[2 + i] = (sizes[2 + i] - 1) * strides[i] - pads[i] - pads[axes + i] + window[i];
  }
  const Shape shape(sizes);
  const Sizes lines{shape[0] * shape[1], -1};
  const std::int64_t plane = shape.elements() / std::max<std::int64_t>(lines[0], 1);
  const Tensor result = reshape(
      scatter_elements(full({lines[0], plane}, 0, node.x().type()), mod(reshape(node.tensor("indices"), lines), plane),
                       reshape(node.x(), lines), 1, Merge::replace),
      shape);
  Sizes more = node.integers("output_shape", sizes.size(), 0);
  for (std::size_t i = 0; i < more.size(); ++i)
    more[i] = node.has("output_shape") ? Shape(node.integers("output_shape"))[static_cast<int>(i)] - sizes[i] : 0;
  return pad(result, Sizes(more.size()), more);
}

}  // namespace

Operators scatter_operators() {
  using Node = const Arguments&;
  return {
      {"MaxUnpool", 9, "x indices #output_shape?", "kernel_shape pads strides", import_max_unpool},
      {"OneHot", 9, "indices #depth values", "axis", import_one_hot},
      {"Scatter", 9, "x indices updates", "axis reduction=none", import_scatter_elements},
      {"ScatterElements", 11, "x indices updates", "axis reduction=none|add|mul|max|min", import_scatter_elements},
      {"ScatterND", 11, "x indices updates", "reduction=none|add|mul|max|min",
       [](Node node) { return scatter_nd(node.x(), node.tensor("indices"), node.tensor("updates"), merge_of(node)); }},
      {"TensorScatter", 24, "cache update write_indices?", "axis mode=linear|circular", import_tensor_scatter},
  };
}

}  // namespace gltensor::onnx
