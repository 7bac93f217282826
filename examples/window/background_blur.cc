#include "background_blur.h"

namespace example {
namespace {

using namespace gltensor;

Tensor person_in(const Tensor& image, const Model& model) {
  const std::vector<Dimension>& axes = model.inputs().at(0).dimensions.value();
  const bool channels_last = axes.at(3).size == 3;
  const auto side = [&](int axis) { return axes[channels_last ? axis - 1 : axis].size.value_or(256); };
  const Tensor small = resize(image, {side(2), side(3)});
  Tensor mask = model({cast(channels_last ? transpose(small, {0, 2, 3, 1}) : small, model.inputs()[0].type)})[0];
  if (channels_last) mask = transpose(mask, {0, 3, 1, 2});
  return cast(slice(mask, {.axis = 1, .start = -1}), DataType::float32);
}

Plan plan_blur(GLContext& context, const Model& model, Size size) {
  const Tensor frame = Tensor::input(context, {size.height, size.width, 4}, DataType::uint8);
  // GL's first row is the bottom one, and a model's is the top one.
  const Tensor image = flip(from_pixels(frame), 2);
  const Tensor person = resize(person_in(image, model), {size.height, size.width});
  const Tensor soft = average_pool(average_pool(image, 8), 5, {.stride = 1, .padding = 2});
  const Tensor background = resize(soft, {size.height, size.width});
  const Tensor result = background + (image - background) * person;
  return compile({frame}, {to_pixels(flip(result, 2))}, {.precision = Precision::fp16});
}

}  // namespace

BackgroundBlur::BackgroundBlur(GLContext& context, const Model& model, Size size, unsigned input, unsigned output)
    : input_(GLPlainTexture::wrap(context, input, GLTexture::UI8, size.width, size.height)),
      output_(GLPlainTexture::wrap(context, output, GLTexture::UI8, size.width, size.height)),
      plan_(plan_blur(context, model, size)) {}

}  // namespace example
