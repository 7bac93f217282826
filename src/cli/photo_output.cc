#include "cli/photo_output.h"

#include <algorithm>

#include "core/picture_ports.h"
#include "gltensor/runtime/elementwise.h"
#include "gltensor/runtime/indexing.h"

namespace gltensor::cli {

bool is_like_an_image(const Shape& shape) {
  const std::optional<ImageAxes> axes = image_axes(shape);
  return axes && shape.elements() > 0 && std::min(shape[axes->row], shape[axes->column]) >= kThinnestImage;
}

Tensor output_image(const Tensor& output, std::int64_t photo_channels, const PictureOptions& photo,
                    const std::vector<float>& range) {
  const int channel_axis = image_axes(output.shape()).value_or(ImageAxes()).channel;
  PictureOptions options{.bgr = photo.bgr};
  if (!range.empty()) {
    options.deviation = {255 / (range[1] - range[0])};
    options.mean = {-range[0] * options.deviation[0]};
  } else if ((channel_axis < 0 ? 1 : output.shape()[channel_axis]) == photo_channels) {
    options = photo;
  }
  return output_to_image(output, {}, options);
}

Tensor levels_of(const Tensor& image) {
  return quantize(transpose(squeeze(image, 0), {1, 2, 0}) * 255, 1, full({}, 0, DataType::uint8));
}

}  // namespace gltensor::cli
