#include <algorithm>
#include <array>
#include <cmath>

#include "gltensor/vision/detection.h"
#include "vision/checks.h"

namespace gltensor {
namespace {

/// The width and the height of each anchor that a layer has in a cell, as shares of the input's.
std::vector<std::array<float, 2>> anchor_sizes(const AnchorOptions& options, int layer) {
  const int last = count_of(options.strides) - 1;
  const auto scale_of = [&](int which) {
    const float share = last == 0 ? 0.5F : static_cast<float>(which) / static_cast<float>(last);
    return which > last ? 1 : options.min_scale + (options.max_scale - options.min_scale) * share;
  };
  const auto sized = [](float scale, float ratio) {
    return std::array{scale * std::sqrt(ratio), scale / std::sqrt(ratio)};
  };
  const float scale = scale_of(layer);
  if (layer == 0 && options.three_in_first_layer) return {sized(0.1F, 1), sized(scale, 2), sized(scale, 0.5F)};
  std::vector<std::array<float, 2>> sizes;
  sizes.reserve(options.aspect_ratios.size() + 1);
  for (const float ratio : options.aspect_ratios) sizes.push_back(sized(scale, ratio));
  sizes.push_back(sized(std::sqrt(scale * scale_of(layer + 1)), 1));
  return sizes;
}

}  // namespace

Tensor ssd_anchors(Size input, const AnchorOptions& options) {
  constexpr std::int64_t kMostAnchors = 1 << 22;
  const ops::Call op("ssd_anchors");
  vision::check_size(op, input);
  const std::vector<int>& strides = options.strides;
  const auto are_positive = [](const auto& list) {
    return std::all_of(list.begin(), list.end(), [](auto value) { return value > 0; });
  };
  if (strides.empty() || !are_positive(strides) || !are_positive(options.aspect_ratios) ||
      !are_positive(std::array{options.min_scale, options.max_scale})) {
    op.fail(ErrorCode::invalid_argument, "it needs a stride, and positive strides, scales and aspect ratios");
  }
  const auto width = static_cast<float>(input.width);
  const auto height = static_cast<float>(input.height);
  std::vector<float> anchors;
  std::vector<std::array<float, 2>> sizes;
  for (int layer = 0; layer < count_of(strides); ++layer) {
    for (const auto& [across, down] : anchor_sizes(options, layer))
      sizes.push_back(options.centres_only ? std::array{1.0F, 1.0F} : std::array{across * width, down * height});
    if (layer + 1 < count_of(strides) && strides[layer + 1] == strides[layer]) continue;
    const std::int64_t rows = ceil_div(std::int64_t{input.height}, strides[layer]);
    const std::int64_t columns = ceil_div(std::int64_t{input.width}, strides[layer]);
    if (rows * columns > (kMostAnchors - std::ssize(anchors) / 4) / std::ssize(sizes))
      op.fail(ErrorCode::limit_exceeded, "there are more than the limit of {} anchors", kMostAnchors);
    const auto centre = [](std::int64_t cell, std::int64_t cells) {
      return (static_cast<float>(cell) + 0.5F) / static_cast<float>(cells);
    };
    for (std::int64_t cell = 0; cell < rows * columns; ++cell) {
      for (const auto& [across, down] : sizes)
        anchors.insert(anchors.end(),
                       {centre(cell % columns, columns) * width, centre(cell / columns, rows) * height, across, down});
    }
    sizes.clear();
  }
  return Tensor::constant({std::ssize(anchors) / 4, 4}, anchors);
}

}  // namespace gltensor
