#include "blur.h"

#include <gltensor/vision/vision.h>

#include <algorithm>

namespace demo {
namespace {

using namespace gltensor;

Tensor person_in(const Tensor& image, const Model& model) {
  const std::vector<Dimension>& axes = model.inputs().at(0).dimensions.value();
  const bool channels_last = axes.at(3).size == 3;
  const auto side = [&](int axis) { return axes[channels_last ? axis - 1 : axis].size.value_or(256); };
  const Tensor small = resize(image, {side(2), side(3)}, {.antialias = true});
  Tensor mask = model({cast(channels_last ? transpose(small, {0, 2, 3, 1}) : small, model.inputs()[0].type)})[0];
  if (channels_last) mask = transpose(mask, {0, 3, 1, 2});
  return cast(slice(mask, {.axis = 1, .start = -1}), DataType::float32);
}

}  // namespace

Blurred blur_background(const Tensor& image, const Model& model) {
  const Tensor person = person_in(image, model);
  const auto sigma = static_cast<float>(std::max(image.shape()[2], image.shape()[3])) / 80;
  const Tensor background = blur(image, sigma, 1 - person);
  return {background + (image - background) * clip(refine_mask(person, image) * 2 - 0.5, 0, 1), person};
}

}  // namespace demo
