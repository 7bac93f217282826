#include "cli/photo_input.h"

#include <algorithm>
#include <cmath>

#include "core/format.h"
#include "core/integers.h"
#include "gltensor/runtime/elementwise.h"
#include "gltensor/runtime/reductions.h"

namespace gltensor::cli {
namespace {

std::int64_t scaled_side(std::int64_t side, double factor) {
  return std::max<std::int64_t>(std::llround(static_cast<double>(side) * factor), 1);
}

double side_ratio(std::int64_t a, std::int64_t b) { return static_cast<double>(a) / static_cast<double>(b); }

Tensor resized(const Tensor& image, std::int64_t height, std::int64_t width, Fit fit) {
  // As Pillow and torchvision do it, with which most models were trained.
  const ResizeOptions filter{.antialias = true, .exclude_outside = true};
  const Shape& shape = image.shape();
  if (shape[2] == height && shape[3] == width) return image;
  if (fit == Fit::stretch) return resize(image, {height, width}, filter);
  const double down = side_ratio(height, shape[2]);
  const double across = side_ratio(width, shape[3]);
  const double factor = fit == Fit::crop ? std::max(down, across) : std::min(down, across);
  const Tensor scaled = resize(image, {scaled_side(shape[2], factor), scaled_side(shape[3], factor)}, filter);
  // Negative amounts crop.
  const std::int64_t rows = height - scaled.shape()[2];
  const std::int64_t columns = width - scaled.shape()[3];
  return pad(scaled, {0, 0, rows / 2, columns / 2}, {0, 0, rows - rows / 2, columns - columns / 2});
}

Tensor with_channels(const Tensor& image, std::int64_t channels) {
  if (channels == 1) return sum(image * Tensor::constant({3, 1, 1}, {0.299F, 0.587F, 0.114F}), 1, {.keep_dims = true});
  return channels == image.shape()[1] ? image : pad(image, 0, {0, 1, 0, 0}, {.value = 1});
}

Tensor swap_red_and_blue(const Tensor& image) {
  const std::int64_t channels = image.shape()[1];
  return channels == 1 ? image : reorder_channels(image, channels == 3 ? Ints{2, 1, 0} : Ints{2, 1, 0, 3});
}

Tensor channel_values(const char* option, std::vector<float> values, float fallback, std::int64_t channels) {
  if (values.empty()) values = {fallback};
  if (values.size() != 1 && std::ssize(values) != channels) {
    fail(ErrorCode::invalid_argument, "{} has {} values, but the model's image has {} channel(s)", option,
         values.size(), channels);
  }
  return Tensor::constant({std::ssize(values), 1, 1}, values);
}

struct Normalization {
  Normalization(const PhotoOptions& options, DataType type, std::int64_t channels)
      : mean(channel_values("--mean", options.mean, 0, channels)),
        deviation(channel_values("--std", options.deviation, is_floating(type) && options.mean.empty() ? 255 : 1,
                                 channels)) {}

  Tensor mean;
  Tensor deviation;
};

Tensor to_levels(const Tensor& values, DataType type) {
  if (is_floating(type)) return cast(values, type);
  return size_of(type) == 1 && type != DataType::boolean ? quantize(values, 1, full({}, 0, type))
                                                         : cast(round(values), type);
}

}  // namespace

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

std::int64_t photo_channels(const TensorInfo& input) {
  const std::optional<ImageAxes> axes = input.dimensions ? image_axes(*input.dimensions) : std::nullopt;
  if (!input.dimensions || !axes) return 3;
  return axes->channel < 0 ? 1 : (*input.dimensions)[axes->channel].size.value_or(3);
}

PhotoOptions with_stated_range(PhotoOptions options, const TensorInfo& input) {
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

Tensor fit_photo(const Tensor& image, const TensorInfo& input, const PhotoOptions& options) {
  const std::vector<Dimension> dimensions = input.dimensions.value_or(std::vector<Dimension>(4));
  const std::optional<ImageAxes> axes = image_axes(dimensions);
  if (!axes)
    fail(ErrorCode::shape_mismatch, "input {} is {}, which does not take a photo", in_quotes(input.name), input);

  std::optional<std::int64_t> height = dimensions[axes->row].size;
  std::optional<std::int64_t> width = dimensions[axes->column].size;
  if (!options.size.empty()) {
    if (width.value_or(options.size[0]) != options.size[0] || height.value_or(options.size[1]) != options.size[1]) {
      fail(ErrorCode::shape_mismatch, "--size is {}, but input {} is {}", join(options.size, "x"),
           in_quotes(input.name), input);
    }
    width = options.size[0];
    height = options.size[1];
  }
  // A side that is left open keeps the photo's proportions.
  const Shape& photo = image.shape();
  const double factor = height ? side_ratio(*height, photo[2]) : width ? side_ratio(*width, photo[3]) : 1;
  Tensor x = resized(image, height.value_or(scaled_side(photo[2], factor)),
                     width.value_or(scaled_side(photo[3], factor)), options.fit);

  const std::int64_t channels = photo_channels(input);
  x = with_channels(x, channels);
  if (options.bgr) x = swap_red_and_blue(x);
  const Normalization by(with_stated_range(options, input), input.type, channels);
  x = to_levels((x * 255 - by.mean) / by.deviation, input.type);
  if (axes->channel > axes->column) x = transpose(x, {0, 2, 3, 1});

  std::vector<std::int64_t> sizes(x.shape().end() - dimensions.size(), x.shape().end());
  x = reshape(x, sizes);
  if (sizes.size() == 4) sizes[0] = dimensions[0].size.value_or(1);
  return broadcast_to(x, Shape(sizes));
}

Tensor output_pixels(const Tensor& output, std::int64_t photo_channels, const PhotoOptions& options,
                     const std::vector<float>& range) {
  std::vector<Dimension> dimensions;
  for (const std::int64_t size : output.shape()) dimensions.push_back({size});
  const std::optional<ImageAxes> axes = image_axes(dimensions);
  // Scores and lists of boxes have the axes of a very thin image.
  constexpr std::int64_t kThinnest = 5;
  if (!axes || output.shape().elements() == 0 ||
      std::min(output.shape()[axes->row], output.shape()[axes->column]) < kThinnest)
    return {};

  Tensor x = cast(output, DataType::float32);
  while (x.shape().rank() < 4) x = unsqueeze(x, 0);
  x = slice(axes->channel > axes->column ? transpose(x, {0, 3, 1, 2}) : x, {.axis = 0, .stop = 1});
  const std::int64_t channels = x.shape()[1];
  if (!range.empty()) {
    x = (x - range[0]) * (255 / (range[1] - range[0]));
  } else if (channels == photo_channels) {
    const Normalization by(options, output.type(), channels);
    x = x * by.deviation + by.mean;
  } else if (is_floating(output.type()) || output.type() == DataType::boolean) {
    x = x * 255;
  }
  if (options.bgr) x = swap_red_and_blue(x);
  return to_levels(transpose(squeeze(x, 0), {1, 2, 0}), DataType::uint8);
}

}  // namespace gltensor::cli
