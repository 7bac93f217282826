// The pictures that `run` writes.
#pragma once

#include "cli/photo_model.h"
#include "cli/retouch.h"

namespace gltensor::cli {

/// A run's outputs, with the photo that they are for, if there is one. All that it is given must outlive it.
class PhotoResults {
 public:
  PhotoResults(GLContext& context, Runnable& runnable, const Job& job, const Inputs& inputs,
               std::vector<Tensor> outputs, const ShowOptions& show, Progress& progress);

  /// Whether they are a detector's, whose scores are for boxes and not for the photo.
  [[nodiscard]] bool has_boxes() const { return head_ && head_->second.candidates; }
  /// Draws them on the photo. An output that is a picture takes its place.
  void draw(const std::filesystem::path& path, const std::vector<std::string>& labels);
  /// Saves the first output that is like an image as `file`, or with none each in `folder`. Boxes and points are drawn.
  void save(const std::filesystem::path& file, const std::filesystem::path& folder,
            const std::vector<std::string>& labels);

 private:
  [[nodiscard]] Tensor photo_pixels() const;
  void retouch(PhotoModel& model, std::size_t output, const std::filesystem::path& path);
  void write(const Picture& picture, const std::filesystem::path& path);

  const Job& job_;
  const Inputs& inputs_;
  std::vector<Tensor> outputs_;
  const ShowOptions& show_;
  Progress& progress_;
  std::optional<PhotoModel> model_;
  std::optional<std::pair<Head, Findings>> head_;
};

}  // namespace gltensor::cli
