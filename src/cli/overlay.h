#pragma once

#include "cli/photo_model.h"

namespace gltensor::cli {

/// Draws what a model has found on its photo: boxes with their captions, points, or masks.
class Overlay {
 public:
  struct Drawn {
    Picture picture;
    std::string report;  ///< A line for each object.
  };

  /// `model` and `options` must outlive it. With no labels in the options, the model's own serve.
  Overlay(const PhotoModel& model, const ShowOptions& options, std::vector<std::string> labels);

  /// The picture has the size and the channels of `pixels`, which are [H, W, 3 or 4].
  Drawn draw(const Tensor& pixels, const std::vector<Tensor>& outputs);

 private:
  [[nodiscard]] std::vector<Tensor> record(const Tensor& pixels, const std::vector<Tensor>& outputs) const;

  const PhotoModel& model_;
  const ShowOptions& options_;
  std::vector<std::string> labels_;
  Stage stage_;
};

}  // namespace gltensor::cli
