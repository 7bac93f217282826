#include "onnx/many_axes.h"

#include <algorithm>

#include "runtime/access.h"

namespace gltensor::onnx {
namespace {

constexpr std::size_t kMostAxes = 32;

/// `x` has the elements, in any shape.
Item shaped(const Tensor& x, const Sizes& sizes) {
  if (count_of(sizes) <= Shape::kMaxRank) return reshape(x, sizes);
  if (sizes.size() > kMostAxes)
    fail(ErrorCode::limit_exceeded, "it makes {} axes; the limit is {}", sizes.size(), kMostAxes);
  const bool is_whole = std::all_of(sizes.begin(), sizes.end(), [](std::int64_t size) { return size > 0; });
  if (!is_whole || product_of<double>(sizes) != static_cast<double>(x.shape().elements()))
    fail(ErrorCode::shape_mismatch, "{} values cannot take the shape [{}]", x.shape().elements(), join(sizes));
  Item item = reshape(x, x.shape().elements());
  item.many_axes = sizes;
  return item;
}

Sizes reshaped(const Sizes& from, Sizes to) {
  for (std::size_t axis = 0; axis < std::min(from.size(), to.size()); ++axis)
    to[axis] = to[axis] == 0 ? from[axis] : to[axis];
  if (const auto rest = std::find(to.begin(), to.end(), -1); rest != to.end()) {
    *rest = 1;
    *rest = static_cast<std::int64_t>(product_of<double>(from) / std::max(product_of<double>(to), 1.0));
  }
  return to;
}

std::vector<bool> listed(const Sizes& axes, int rank) {
  std::vector<bool> is_listed(rank);
  for (const std::int64_t given : axes) {
    const std::int64_t axis = given < 0 ? given + rank : given;
    if (axis < 0 || axis >= rank || is_listed[axis])
      fail(ErrorCode::bad_file, "[{}] are not axes among {}", join(axes), rank);
    is_listed[axis] = true;
  }
  return is_listed;
}

Item transposed(const Tensor& x, const Sizes& sizes, Sizes order) {
  if (order.empty()) {
    order = axis_range(0, count_of(sizes));
    std::reverse(order.begin(), order.end());
  }
  if (listed(order, count_of(sizes)) != std::vector(sizes.size(), true) ||
      *std::min_element(order.begin(), order.end()) < 0)
    fail(ErrorCode::bad_file, "[{}] is no order of {} axes", join(order), sizes.size());
  Sizes turned;
  for (const std::int64_t axis : order) turned.push_back(sizes[axis]);
  const auto source = [&](graph::Recorder& recorder, const graph::Exprs& at) {
    const graph::Exprs own = unflatten(at[0], turned);
    graph::Exprs from = own;
    for (std::size_t axis = 0; axis < order.size(); ++axis) from[order[axis]] = own[axis];
    return recorder.load(runtime::Access::node(x), {flatten(recorder, from, sizes)});
  };
  return shaped(runtime::Access::tensor(graph::map({"transpose", x.shape(), x.type()}, source)), turned);
}

}  // namespace

bool makes_many_axes(const Arguments& node) {
  if (node.name() == "Reshape") return node.tensor("shape").shape().elements() > Shape::kMaxRank;
  return node.name() == "Unsqueeze" && node.rank() + count_of(node.integers("axes")) > Shape::kMaxRank;
}

Results import_with_many_axes(const Arguments& node) {
  const Sizes& many = node.items()[0].many_axes;
  const Sizes sizes = many.empty() ? sizes_of(node.x()) : many;
  const std::string_view name = node.name();
  if (name == "Reshape") return shaped(node.x(), reshaped(sizes, node.integers("shape")));
  if (name == "Transpose") return transposed(node.x(), sizes, node.integers("perm"));
  if (name == "Shape" && !node.has("start") && !node.has("end")) return list_of(sizes);
  if (name != "Squeeze" && name != "Unsqueeze") {
    fail(ErrorCode::limit_exceeded, "an input has over {} axes, and such a value can only be reshaped and transposed",
         Shape::kMaxRank);
  }
  const Sizes axes = node.integers("axes");
  const std::vector<bool> is_listed = listed(axes, count_of(sizes) + (name == "Squeeze" ? 0 : count_of(axes)));
  Sizes result;
  auto next = sizes.begin();
  for (const bool is_this : is_listed) {
    if (name == "Unsqueeze") {
      result.push_back(is_this ? 1 : *next++);
    } else if (const std::int64_t size = *next++; axes.empty() ? size != 1 : !is_this) {
      result.push_back(size);
    }
  }
  return shaped(node.x(), result);
}

}  // namespace gltensor::onnx
