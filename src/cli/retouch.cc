#include "cli/retouch.h"

#include <algorithm>

#include "cli/photo.h"
#include "cli/photo_output.h"
#include "core/format.h"
#include "gltensor/runtime/elementwise.h"

namespace gltensor::cli {
namespace {

/// What a tile has beyond the part that is kept of it. Few of the networks that enlarge pictures see further.
int margin_of(int tile) { return std::min(16, tile / 4); }

std::vector<int> tile_starts(int length, int tile) {
  std::vector<int> starts{0};
  while (starts.back() + tile < length)
    starts.push_back(std::min(starts.back() + tile - 2 * margin_of(tile), length - tile));
  return starts;
}

bool is_same(Size a, Size b) { return a.width == b.width && a.height == b.height; }

/// Whether the model has a size of its own, which is neither the photo's nor one that the user chose to fit it to.
bool imposes_size(const PhotoModel& model, Size photo) {
  const PictureOptions& fit = model.job().photo;
  return !is_same(model.input_size(), photo) && fit.width == 0 && fit.fit == Fit::stretch;
}

/// How much each tile is enlarged, or 0 if there are none.
int tile_scale_for(const PhotoModel& model, const ShowOptions& options, const Shape& image, Size photo) {
  const Size input = model.input_size();
  const auto scale = static_cast<int>(image[3] / input.width);
  const bool is_whole = image[3] == std::int64_t{input.width} * scale && image[2] == std::int64_t{input.height} * scale;
  if (options.tiles && !is_whole) {
    fail(ErrorCode::shape_mismatch, "--tiles: the model makes {}x{} of {}x{}, which is no whole multiple", image[3],
         image[2], input.width, input.height);
  }
  if (!options.tiles && !(is_whole && scale > 1 && imposes_size(model, photo))) return 0;
  if (std::int64_t{photo.width} * photo.height * scale * scale > 4 * kMostPhotoPixels) {
    fail(ErrorCode::limit_exceeded, "{} times {}x{} is past the limit of {} pixels", scale, photo.width, photo.height,
         4 * kMostPhotoPixels);
  }
  return scale;
}

}  // namespace

Retouch::Retouch(PhotoModel& model, const ShowOptions& options, std::size_t output, const Tensor& sample, Size size,
                 PhotoTraits traits)
    : model_(model),
      options_(options),
      output_(output),
      image_(output_to_image(sample).shape()),
      photo_(size),
      traits_(traits),
      tile_scale_(tile_scale_for(model, options, image_, size)),
      resizes_(tile_scale_ == 0 && imposes_size(model, size)),
      stage_(model.new_stage(tile_scale_ > 0)) {}

// From grey to grey of the same size may as well be a mask, which has no colours.
bool Retouch::takes_colors() const {
  return image_[1] == 1 && model_.inputs().photo_channels == 1 && traits_.has_color &&
         (image_[3] > model_.input_size().width || !options_.head.empty());
}

Tensor Retouch::restored(const Tensor& pixels, const Tensor& output) const {
  const Inputs& inputs = model_.inputs();
  Tensor image = output_image(output, inputs.photo_channels, inputs.photo, options_.range);
  if (resizes_) image = resize(image, {photo_.height, photo_.width}, {.antialias = true, .exclude_outside = true});
  const Shape shape = image.shape();
  const auto photo_with = [&](std::int64_t channels) {
    const TensorInfo like{.name = "", .dimensions = std::vector<Dimension>{{1}, {channels}, {shape[2]}, {shape[3]}}};
    return image_to_input(from_pixels(pixels, channels == 4 ? 4 : 3), like, {.fit = model_.job().photo.fit});
  };
  if (takes_colors()) image = photo_with(3) + (image - photo_with(1));
  if (model_.is_video()) {
    const std::int64_t channels = std::min(image.shape()[1], pixels.shape()[2]);
    image = channels == 1 ? reorder_channels(image, {0, 0, 0}) : slice(image, {.axis = 1, .stop = channels});
  }
  if (shape[1] != 4 && traits_.has_alpha) image = concat({image, slice(photo_with(4), {1, 3})}, 1);
  return levels_of(image);
}

Picture Retouch::at_once(const Tensor& pixels, const Tensor& output) {
  const auto restore = [&](const std::vector<Tensor>& in) { return std::vector{restored(in[0], in[1])}; };
  return Picture::of(stage_.run({pixels, output ? output : model_.run(pixels)[output_]}, restore)[0]);
}

Picture Retouch::in_tiles(const Tensor& pixels) {
  const Size tile = model_.input_size();
  const Ints shortfall{0, 0, std::max(tile.height - photo_.height, 0), std::max(tile.width - photo_.width, 0)};
  const Tensor image = pad(from_pixels(pixels, static_cast<int>(pixels.shape()[2])), 0, shortfall, {Border::edge});
  Picture whole{{photo_.width * tile_scale_, photo_.height * tile_scale_}, {}};
  for (const int top : tile_starts(photo_.height, tile.height)) {
    for (const int left : tile_starts(photo_.width, tile.width)) {
      const Picture part =
          at_once(transpose(squeeze(crop(image, {left, top, tile.width, tile.height}), 0), {1, 2, 0}).eval(), {});
      const std::int64_t channels = whole.layout.channels = part.layout.channels;
      whole.bytes.resize(channels * whole.layout.width * whole.layout.height);
      // It covers the far margins of the tiles before it.
      const std::int64_t first = left == 0 ? 0 : margin_of(tile.width) * tile_scale_;
      const std::int64_t width = std::int64_t{std::min(tile.width, photo_.width)} * tile_scale_ - first;
      const std::int64_t height = std::int64_t{std::min(tile.height, photo_.height)} * tile_scale_;
      for (std::int64_t y = top == 0 ? 0 : margin_of(tile.height) * tile_scale_; y < height; ++y) {
        const std::int64_t to =
            (std::int64_t{top} * tile_scale_ + y) * whole.layout.width + std::int64_t{left} * tile_scale_ + first;
        std::copy_n(&part.bytes[(y * part.layout.width + first) * channels], width * channels,
                    &whole.bytes[to * channels]);
      }
    }
  }
  return whole;
}

Picture Retouch::apply(const Tensor& pixels, const Tensor& known) {
  return tile_scale_ > 0 ? in_tiles(pixels) : at_once(pixels, known);
}

std::string Retouch::notes() const {
  const Size input = model_.input_size();
  const std::string sizes =
      text("the photo is {}x{} and the model takes {}x{}", photo_.width, photo_.height, input.width, input.height);
  std::string notes;
  if (tile_scale_ > 0) {
    notes = text("{}, so it runs on {} tile(s)\n", sizes,
                 tile_starts(photo_.width, input.width).size() * tile_starts(photo_.height, input.height).size());
  } else if (resizes_) {
    notes = sizes + ", so the result is resized to the photo's size; --tiles keeps the detail\n";
  } else if (!is_same(input, photo_)) {
    notes = sizes + ", so the result has the model's size\n";
  }
  if (image_[1] == 1 && traits_.has_color) {
    notes += takes_colors() ? "the model works on brightness alone, so the colours are the photo's\n"
                            : "the model's result is grey\n";
  }
  if (image_[1] != 4 && traits_.has_alpha) notes += "the model has no alpha, so that is the photo's\n";
  return notes;
}

}  // namespace gltensor::cli
