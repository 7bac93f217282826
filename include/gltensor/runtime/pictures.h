// Between pictures and the tensors that models take and give. Such a tensor is [H, W], [C, H, W] or [H, W, C], with 1,
// 3 or 4 channels, perhaps after a batch. Each throws `shape_mismatch` for any other, and `invalid_argument` for its
// options.
#pragma once

#include <memory>

#include "gltensor/core/picture_options.h"
#include "gltensor/runtime/plan.h"

namespace gltensor {

/// An RGB or RGBA image with the size, channels, layout, range and type of an input. It is resized with antialiasing.
Tensor image_to_input(const Tensor& image, const TensorInfo& input, const PictureOptions& options = {});
/// The first item of an output as an image. `output` says only how it is quantised and scaled.
Tensor output_to_image(const Tensor& values, const TensorInfo& output = {}, const PictureOptions& options = {});

/// Does those two for textures, frame after frame, with a plan for each of its latest uses. It serves one context, and
/// follows its rule on threads. Each also throws as `Plan::run` does.
class PictureConverter {
 public:
  /// `context` must outlive its calls.
  explicit PictureConverter(GLContext& context);
  PictureConverter(const PictureConverter&) = delete;
  PictureConverter& operator=(const PictureConverter&) = delete;
  ~PictureConverter();

  /// The result is on the GPU, and no longer depends on the texture. One of a single channel is grey.
  [[nodiscard]] Tensor read(const GLTexture& texture, const TensorInfo& input, const PictureOptions& options = {});
  /// Fills a texture of one or four channels, undoing `options.fit`, so that a mask lines up with the picture that was
  /// read.
  void write(const Tensor& values, GLTexture& texture, const TensorInfo& output = {},
             const PictureOptions& options = {});

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace gltensor
