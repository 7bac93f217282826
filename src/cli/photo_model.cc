#include "cli/photo_model.h"

#include <utility>

#include "cli/values.h"
#include "core/picture_ports.h"

namespace gltensor::cli {

Picture Picture::of(const Tensor& pixels) {
  const Size size = size_of_pixels(pixels);
  return {{size.width, size.height, static_cast<int>(pixels.shape()[2])}, pixels.read<std::uint8_t>()};
}

PhotoModel::PhotoModel(GLContext& context, Runnable& runnable, const Job& job, Inputs inputs, bool is_video)
    : context_(context),
      runnable_(runnable),
      job_(job),
      inputs_(std::move(inputs)),
      is_video_(is_video),
      fitting_(new_stage(true)) {
  const Shape& shape = inputs_.tensors[inputs_.photo_port].shape();
  const ImageAxes axes =
      image_axes(runnable.inputs()[inputs_.photo_port].dimensions.value_or(std::vector<Dimension>(4)))
          .value_or(ImageAxes());
  input_size_ = {static_cast<int>(shape[axes.column]), static_cast<int>(shape[axes.row])};
}

std::vector<Tensor> PhotoModel::run(const Tensor& pixels) {
  const auto fit = [&](const std::vector<Tensor>& in) {
    const int channels = inputs_.photo_channels == 4 && in[0].shape()[2] == 4 ? 4 : 3;
    return std::vector{
        image_to_input(from_pixels(in[0], channels), runnable_.inputs()[inputs_.photo_port], job_.photo)};
  };
  std::vector<Tensor> tensors = inputs_.tensors;
  tensors[inputs_.photo_port] = fitting_.run({pixels}, fit)[0];
  return runnable_.run(tensors);
}

std::optional<std::pair<Head, Findings>> PhotoModel::read(const std::vector<Tensor>& results,
                                                          const ShowOptions& options) const {
  return read_head({real_values(results, outputs()), input_size_, inputs_.photo_channels, options.range}, options.head);
}

}  // namespace gltensor::cli
