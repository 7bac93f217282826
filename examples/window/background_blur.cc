#include "background_blur.h"

#include "../demo/blur.h"

namespace example {
namespace {

using namespace gltensor;

Plan plan_blur(GLContext& context, const Model& model, Size size) {
  const Tensor frame = Tensor::input(context, {size.height, size.width, 4}, DataType::uint8);
  // GL's first row is the bottom one, and a model's is the top one.
  const Tensor result = demo::blur_background(flip(from_pixels(frame), 2), model).image;
  return compile({frame}, {to_pixels(flip(result, 2))}, {.precision = Precision::fp16});
}

}  // namespace

BackgroundBlur::BackgroundBlur(GLContext& context, const Model& model, Size size, unsigned input, unsigned output)
    : input_(GLPlainTexture::wrap(context, input, GLTexture::UI8, size.width, size.height)),
      output_(GLPlainTexture::wrap(context, output, GLTexture::UI8, size.width, size.height)),
      plan_(plan_blur(context, model, size)) {}

}  // namespace example
