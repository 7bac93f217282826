#include "core/picture_ports.h"

#include <algorithm>
#include <climits>
#include <cmath>

#include "core/integers.h"

namespace gltensor {

std::optional<ImageAxes> image_axes(const std::vector<Dimension>& dimensions) {
  const int rank = count_of(dimensions);
  if (rank == 2) return ImageAxes{-1, 0, 1};
  if (rank != 3 && rank != 4) return std::nullopt;
  const auto is_channels = [&](int axis) {
    const std::int64_t size = dimensions[axis].size.value_or(0);
    return size == 1 || size == 3 || size == 4;
  };
  if (!is_channels(rank - 3) && is_channels(rank - 1)) return ImageAxes{rank - 1, rank - 3, rank - 2};
  if (is_channels(rank - 3) || !dimensions[rank - 3].size) return ImageAxes{rank - 3, rank - 2, rank - 1};
  return std::nullopt;
}

std::optional<ImageAxes> image_axes(const Shape& shape) {
  std::vector<Dimension> dimensions;
  for (const std::int64_t size : shape) dimensions.push_back({size});
  return image_axes(dimensions);
}

std::int64_t picture_channels(const TensorInfo& input) {
  const std::optional<ImageAxes> axes = input.dimensions ? image_axes(*input.dimensions) : std::nullopt;
  if (!input.dimensions || !axes) return 3;
  return axes->channel < 0 ? 1 : (*input.dimensions)[axes->channel].size.value_or(3);
}

PictureOptions with_stated_range(PictureOptions options, const TensorInfo& input) {
  if (!options.mean.empty() || !options.deviation.empty()) return options;
  if (input.mean.empty() || input.deviation.empty()) {
    // The bytes of most quantised models span a pixel's range.
    if (input.quantization && input.type == DataType::int8) options.mean = {-INT8_MIN};
    return options;
  }
  const Quantization steps = input.quantization.value_or(Quantization());
  for (std::size_t i = 0; i < std::max(input.mean.size(), input.deviation.size()); ++i) {
    options.deviation.push_back(input.deviation[i % input.deviation.size()] * steps.scale);
    options.mean.push_back(input.mean[i % input.mean.size()] -
                           static_cast<float>(steps.zero_point) * options.deviation.back());
  }
  return options;
}

int scaled_side(std::int64_t side, double factor) {
  return static_cast<int>(std::clamp<long long>(std::llround(static_cast<double>(side) * factor), 1, INT_MAX));
}

Rect placement_of(std::int64_t width, std::int64_t height, std::int64_t to_width, std::int64_t to_height, Fit fit) {
  if (fit == Fit::stretch) return {0, 0, scaled_side(to_width, 1), scaled_side(to_height, 1)};
  const double across = static_cast<double>(to_width) / static_cast<double>(width);
  const double down = static_cast<double>(to_height) / static_cast<double>(height);
  const double factor = fit == Fit::crop ? std::max(across, down) : std::min(across, down);
  Rect place{0, 0, scaled_side(width, factor), scaled_side(height, factor)};
  place.x = static_cast<int>((to_width - place.width) / 2);
  place.y = static_cast<int>((to_height - place.height) / 2);
  return place;
}

}  // namespace gltensor
