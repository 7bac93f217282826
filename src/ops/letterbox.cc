#include <algorithm>

#include "core/picture_ports.h"
#include "gltensor/runtime/image.h"
#include "ops/support.h"

namespace gltensor {

Letterbox letterbox(const Tensor& image, Size size, float fill) {
  return letterbox(image, size, LetterboxOptions{.fill = fill});
}

Letterbox letterbox(const Tensor& image, Size size, const LetterboxOptions& options) {
  const ops::Call op("letterbox");
  const Shape shape = op.image(image)->shape;
  if (std::min(size.width, size.height) < 1 || std::min(shape[2], shape[3]) < 1) {
    op.fail(ErrorCode::invalid_argument, "{} cannot be fitted into {}x{}", shape, size.width, size.height);
  }
  const Size source{static_cast<int>(shape[3]), static_cast<int>(shape[2])};
  const Rect content = placement_of(source.width, source.height, size.width, size.height, Fit::pad);
  const Tensor small = resize(image, {content.height, content.width},
                              {.antialias = options.antialias, .exclude_outside = options.antialias});
  return {pad(small, {0, 0, content.y, content.x},
              {0, 0, size.height - content.height - content.y, size.width - content.width - content.x},
              {.value = options.fill}),
          source, content};
}

Box Letterbox::to_source(const Box& box) const noexcept {
  const auto back = [](float position, int start, int length, int side) {
    return std::clamp((position - static_cast<float>(start)) / static_cast<float>(length), 0.0F, 1.0F) *
           static_cast<float>(side);
  };
  return {back(box.left, content.x, content.width, source.width),
          back(box.top, content.y, content.height, source.height),
          back(box.right, content.x, content.width, source.width),
          back(box.bottom, content.y, content.height, source.height)};
}

Tensor Letterbox::matrix() const {
  const float across = static_cast<float>(source.width) / static_cast<float>(content.width);
  const float down = static_cast<float>(source.height) / static_cast<float>(content.height);
  return Tensor::constant({3, 3}, {across, 0.0F, -static_cast<float>(content.x) * across,  //
                                   0.0F, down, -static_cast<float>(content.y) * down,      //
                                   0.0F, 0.0F, 1.0F});
}

Tensor Letterbox::mask_to_source(const Tensor& mask) const {
  const ops::Call op("mask_to_source");
  const Shape small = op.image(mask)->shape;
  const Shape whole = op.image(image)->shape;
  const auto in_mask = [&](int position, int axis) {
    return static_cast<float>(position * small[axis]) / static_cast<float>(whole[axis]);
  };
  const Tensor box =
      Tensor::constant({4}, {in_mask(content.x, 3), in_mask(content.y, 2), in_mask(content.x + content.width, 3),
                             in_mask(content.y + content.height, 2)});
  return crop_and_resize(mask, box, source);
}

}  // namespace gltensor
