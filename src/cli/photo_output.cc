#include "cli/photo_output.h"

#include <algorithm>

#include "core/picture_ports.h"
#include "gltensor/runtime/elementwise.h"
#include "gltensor/runtime/indexing.h"

namespace gltensor::cli {

Tensor output_pixels(const Tensor& output, std::int64_t photo_channels, const PictureOptions& photo,
                     const std::vector<float>& range) {
  const Shape& shape = output.shape();
  const std::optional<ImageAxes> axes = image_axes(shape);
  // Scores and lists of boxes have the axes of a very thin image.
  constexpr std::int64_t kThinnest = 5;
  if (!axes || shape.elements() == 0 || std::min(shape[axes->row], shape[axes->column]) < kThinnest) return {};

  PictureOptions options{.bgr = photo.bgr};
  if (!range.empty()) {
    options.deviation = {255 / (range[1] - range[0])};
    options.mean = {-range[0] * options.deviation[0]};
  } else if ((axes->channel < 0 ? 1 : shape[axes->channel]) == photo_channels) {
    options = photo;
  }
  const Tensor levels = transpose(squeeze(output_to_image(output, {}, options), 0), {1, 2, 0}) * 255;
  return quantize(levels, 1, full({}, 0, DataType::uint8));
}

}  // namespace gltensor::cli
