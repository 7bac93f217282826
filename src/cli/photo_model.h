#pragma once

#include "cli/heads.h"
#include "cli/inputs.h"
#include "cli/runnable.h"
#include "cli/stage.h"

namespace gltensor::cli {

/// Pixels on the host, in rows with no padding.
struct Picture {
  static Picture of(const Tensor& pixels);

  PlaneLayout layout;
  std::vector<std::uint8_t> bytes;
};

inline Size size_of_pixels(const Tensor& pixels) {
  return {static_cast<int>(pixels.shape()[1]), static_cast<int>(pixels.shape()[0])};
}

/// A model with an input that takes a photo. All that it is given must outlive it.
class PhotoModel {
 public:
  /// `inputs` has a photo, and the other inputs stay as it has them.
  PhotoModel(GLContext& context, Runnable& runnable, const Job& job, Inputs inputs, bool is_video);

  /// On other pixels, [H, W, 3 or 4].
  std::vector<Tensor> run(const Tensor& pixels);

  [[nodiscard]] Stage new_stage(bool repeats) const { return {context_, job_.engine.max_bytes, repeats || is_video_}; }
  [[nodiscard]] bool is_video() const { return is_video_; }
  [[nodiscard]] const Job& job() const { return job_; }
  [[nodiscard]] const Inputs& inputs() const { return inputs_; }
  [[nodiscard]] const std::vector<TensorInfo>& outputs() const { return runnable_.outputs(); }
  /// What the photo is fitted to.
  [[nodiscard]] Size input_size() const { return input_size_; }
  /// As `read_head` does.
  [[nodiscard]] std::optional<std::pair<Head, Findings>> read(const std::vector<Tensor>& results,
                                                              const ShowOptions& options) const;

 private:
  GLContext& context_;
  Runnable& runnable_;
  const Job& job_;
  Inputs inputs_;
  bool is_video_;
  Size input_size_;
  Stage fitting_;
};

}  // namespace gltensor::cli
