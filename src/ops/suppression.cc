#include <algorithm>
#include <map>

#include "gltensor/runtime/image.h"

namespace gltensor {
namespace {

/// With its corners in order, since detectors give some the other way round.
Box upright(const Box& box) {
  return {std::min(box.left, box.right), std::min(box.top, box.bottom), std::max(box.left, box.right),
          std::max(box.top, box.bottom)};
}

double area(const Box& box) {
  return std::max(double{box.right} - box.left, 0.0) * std::max(double{box.bottom} - box.top, 0.0);
}

double overlap(const Box& a, const Box& b) {
  const double shared = area(
      {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right), std::min(a.bottom, b.bottom)});
  return shared > 0 ? shared / (area(a) + area(b) - shared) : 0;
}

}  // namespace

std::vector<std::size_t> non_max_suppression(std::span<const Detection> candidates, const NmsOptions& options) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (candidates[i].score >= options.min_score) order.push_back(i);  // which also leaves out NaN
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return candidates[a].score > candidates[b].score; });

  std::vector<std::size_t> kept;
  std::map<int, std::vector<Box>> kept_boxes;
  for (auto next = order.begin(); next != order.end() && kept.size() < options.max_count; ++next) {
    const Box box = upright(candidates[*next].box);
    std::vector<Box>& rivals = kept_boxes[candidates[*next].label];
    if (std::any_of(rivals.begin(), rivals.end(),
                    [&](const Box& rival) { return overlap(box, rival) > options.max_overlap; }))
      continue;
    rivals.push_back(box);
    kept.push_back(*next);
  }
  return kept;
}

}  // namespace gltensor
