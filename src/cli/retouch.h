#pragma once

#include "cli/photo_model.h"

namespace gltensor::cli {

/// Runs a model whose output is a picture, and gives that the size, the colour and the alpha that the model drops.
class Retouch {
 public:
  /// `sample` is the output that is numbered `output`, for a photo of `size`. `model` and `options` must outlive this.
  Retouch(PhotoModel& model, const ShowOptions& options, std::size_t output, const Tensor& sample, Size size,
          PhotoTraits traits);

  /// `pixels` is [H, W, 3 or 4]. `known` is the output for those, if the model has already run on them.
  Picture apply(const Tensor& pixels, const Tensor& known = {});

  /// How the result differs from the model's own, or from the photo, in a line each.
  [[nodiscard]] std::string notes() const;

 private:
  [[nodiscard]] bool takes_colors() const;
  [[nodiscard]] Tensor restored(const Tensor& pixels, const Tensor& output) const;
  Picture in_tiles(const Tensor& pixels);
  Picture at_once(const Tensor& pixels, const Tensor& output);

  PhotoModel& model_;
  const ShowOptions& options_;
  std::size_t output_;
  Shape image_;  ///< Of the model's own result.
  Size photo_;
  PhotoTraits traits_;
  int tile_scale_ = 0;  ///< 0 unless it runs in tiles.
  bool resizes_ = false;
  Stage stage_;
};

}  // namespace gltensor::cli
