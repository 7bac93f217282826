#include "ops/composed.h"

#include <cmath>
#include <numbers>

#include "gltensor/runtime/elementwise.h"
#include "gltensor/runtime/reductions.h"

namespace gltensor::composed {

Tensor element(const Tensor& x, int axis, std::int64_t position) {
  return squeeze(slice(x, {axis, position, position + 1}), axis);
}

Tensor angle_of(const Tensor& x, const Tensor& y) {
  const Tensor behind = where(y < 0, -std::numbers::pi, std::numbers::pi);
  return where(x == 0, sign(y) * (std::numbers::pi / 2), atan(y / x) + where(x < 0, behind, 0));
}

Tensor stacked(const std::vector<Tensor>& parts, int axis) {
  std::vector<Tensor> slabs;
  slabs.reserve(parts.size());
  for (const Tensor& part : parts) slabs.push_back(unsqueeze(part, axis));
  return concat(slabs, axis);
}

Tensor pick_boxes(const Tensor& boxes, Tensor& scores, const Operand& overlap, std::int64_t count,
                  const Tensor& labels) {
  const std::int64_t items = boxes.shape()[0];
  const std::vector<Tensor> corners = split(boxes, {2, 2}, 2);
  const Tensor ordered = keep_fp32(concat({minimum(corners[0], corners[1]), maximum(corners[0], corners[1])}, 2));
  const auto side = [](const Tensor& box, int which) { return element(box, 3, which); };
  const auto area = [&](const Tensor& box) { return (side(box, 2) - side(box, 0)) * (side(box, 3) - side(box, 1)); };
  const Tensor all = unsqueeze(ordered, 1);
  const Tensor positions = arange(0, static_cast<double>(scores.shape()[2]), 1, DataType::int32);
  std::vector<Tensor> picks;
  while (std::ssize(picks) < count) {
    const TopK best = top_k(scores, 1);
    const Tensor index = cast(best.indices, DataType::int32);
    picks.push_back(where(best.values > -HUGE_VAL, index, -1));
    const auto of_best = [&](const Tensor& x) { return unsqueeze(gather_nd(x, reshape(index, {items, -1, 1}), 1), 2); };
    const Tensor taken = of_best(ordered);
    const auto shared = [&](int axis) {
      return relu(minimum(side(all, axis + 2), side(taken, axis + 2)) - maximum(side(all, axis), side(taken, axis)));
    };
    const Tensor both = shared(0) * shared(1);
    Tensor is_near = (both > 0) & (both / (area(all) + area(taken) - both) > overlap);
    if (labels) is_near = is_near & (unsqueeze(labels, 1) == of_best(labels));
    scores = keep_fp32(where(is_near | (positions == index), -HUGE_VAL, scores));
  }
  return concat(picks, 2);
}

}  // namespace gltensor::composed
