#include "cli/photo_results.h"

#include "cli/overlay.h"
#include "cli/photo.h"
#include "cli/photo_output.h"
#include "cli/values.h"
#include "core/format.h"

namespace gltensor::cli {

PhotoResults::PhotoResults(GLContext& context, Runnable& runnable, const Job& job, const Inputs& inputs,
                           std::vector<Tensor> outputs, const ShowOptions& show, Progress& progress)
    : job_(job), inputs_(inputs), outputs_(std::move(outputs)), show_(show), progress_(progress) {
  if (inputs.original.image) head_ = model_.emplace(context, runnable, job, inputs, false).read(outputs_, show);
}

Tensor PhotoResults::photo_pixels() const { return transpose(squeeze(inputs_.original.image, 0), {1, 2, 0}); }

void PhotoResults::write(const Picture& picture, const std::filesystem::path& path) {
  blame(path.string(), [&] { save_photo(picture.bytes, picture.layout, path); });
  if (picture.layout.channels % 2 == 0 && !can_hold_alpha(path))
    progress_.print("a JPEG has no alpha, so that is left out\n");
  progress_.print(text("wrote {}, {}x{}\n", path.string(), picture.layout.width, picture.layout.height));
}

void PhotoResults::retouch(PhotoModel& model, std::size_t output, const std::filesystem::path& path) {
  const Tensor pixels = photo_pixels();
  const PhotoTraits photo = inputs_.original.traits;
  Retouch retouch(model, show_, output, outputs_[output], size_of_pixels(pixels), photo);
  progress_.print(retouch.notes());
  // That run saw white behind the photo, which would show as a fringe once the alpha is back.
  const bool saw_white = photo.has_alpha && inputs_.photo_channels != 4;
  write(retouch.apply(pixels, saw_white ? Tensor() : outputs_[output]), path);
}

void PhotoResults::draw(const std::filesystem::path& path, const std::vector<std::string>& labels) {
  if (!model_) fail(ErrorCode::invalid_argument, "--draw needs a photo among the inputs");
  if (head_ && head_->second.picture) return retouch(*model_, head_->second.picture.value_or(0), path);
  const Tensor pixels = slice(photo_pixels(), {.axis = 2, .stop = inputs_.original.traits.has_alpha ? 4 : 3});
  const Overlay::Drawn drawn = Overlay(*model_, show_, labels).draw(pixels, outputs_);
  if (head_ && show_.head.empty()) progress_.print(text("the outputs are read as with --head {}\n", head_->first.name));
  progress_.print(drawn.report);
  write(drawn.picture, path);
}

void PhotoResults::save(const std::filesystem::path& file, const std::filesystem::path& folder,
                        const std::vector<std::string>& labels) {
  const auto path_for = [&](std::size_t output) {
    return file.empty() ? folder / text("output_{}.png", output) : file;
  };
  if (head_ && (head_->second.candidates || head_->second.points || (!show_.head.empty() && !head_->second.picture)))
    return draw(path_for(0), labels);
  bool has_saved = false;
  for (std::size_t i = 0; i < outputs_.size() && (file.empty() || !has_saved); ++i) {
    if (!is_like_an_image(outputs_[i].shape())) continue;
    // An output that does not line up with the photo is a table, whatever its axes.
    const auto alone =
        model_ ? read_head({{cast(outputs_[i], DataType::float32)}, model_->input_size(), inputs_.photo_channels, {}},
                           show_.head)
               : std::nullopt;
    if (model_ && (!alone || alone->second.candidates || alone->second.points)) continue;
    has_saved = true;
    if (model_ && alone && alone->second.picture) {
      retouch(*model_, i, path_for(i));
      continue;
    }
    const Tensor image =
        output_image(outputs_[i], inputs_.photo_channels, model_ ? inputs_.photo : job_.photo, show_.range);
    if (model_)
      progress_.print(text("output {} is saved with its own size and channels; --draw puts it on the photo\n", i));
    write(Picture::of(levels_of(image).eval({.max_bytes = job_.engine.max_bytes})), path_for(i));
  }
  if (!has_saved) {
    fail(ErrorCode::shape_mismatch, "--save-image: no output is like an image; they are {}{}",
         join(shapes_of(outputs_)),
         model_ ? ". --head says how to draw them, or with \"picture\" saves them as they are" : "");
  }
}

}  // namespace gltensor::cli
