#include "blur.h"

#include <algorithm>
#include <cmath>

namespace demo {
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

/// Of each channel, down and then across.
Tensor gaussian(const Tensor& image) {
  constexpr int kReach = 8;
  constexpr float kDeviation = 3.2F;
  const std::int64_t channels = image.shape()[1];
  const Tensor distance = arange(-kReach, kReach + 1) / kDeviation;
  const Tensor bell = exp(distance * distance / -2);
  const Tensor taps = broadcast_to(bell / sum(bell), {channels, 1, 1, 2 * kReach + 1});
  const Tensor down = conv2d(image, transpose(taps, {0, 1, 3, 2}), {.padding = {kReach, 0}, .groups = channels});
  return conv2d(down, taps, {.padding = {0, kReach}, .groups = channels});
}

}  // namespace

Blurred blur_background(const Tensor& image, const Model& model) {
  // The blur is made at this size, so that its look and its cost are the same for any photo.
  constexpr double kLongSide = 256;
  const Ints whole{image.shape()[2], image.shape()[3]};
  const double scale = kLongSide / static_cast<double>(std::max(image.shape()[2], image.shape()[3]));
  const auto side = [&](int axis) {
    return std::max<std::int64_t>(std::llround(static_cast<double>(image.shape()[axis]) * scale), 1);
  };
  const Tensor small = resize(image, {side(2), side(3)}, {.antialias = true});
  const Tensor person = person_in(small, model);

  // The person has next to no weight, and so leaves no halo.
  const Tensor weight = 1.01 - clip(resize(person, {side(2), side(3)}), 0, 1);
  const std::vector<Tensor> sums = split(gaussian(concat({small * weight, weight}, 1)), {3, 1}, 1);
  const Tensor background = resize(sums[0] / sums[1], whole);
  const Tensor share = clip(resize(person, whole) * 2 - 0.5, 0, 1);
  return {background + (image - background) * share, person};
}

}  // namespace demo
