// Blurs what is behind a person, from a camera's NV12 planes into a texture. docs/tutorial.md goes through it.
#pragma once

#include <gltensor/gltensor.h>
#include <gltensor/model/model.h>
#include <gltensor/vision/vision.h>

namespace example {

using namespace gltensor;

class BackgroundBlur {
 public:
  /// The textures are the application's: R8, RG8 at half the size, and RGBA8. The model is MediaPipe's selfie
  /// segmentation.
  BackgroundBlur(GLContext& context, const Model& model, Size size, unsigned luma, unsigned chroma, unsigned result)
      : luma_(GLPlainTexture::wrap(context, luma, GLTexture::R8, size.width, size.height)),
        chroma_(GLPlainTexture::wrap(context, chroma, GLTexture::RG8, size.width / 2, size.height / 2)),
        result_(GLPlainTexture::wrap(context, result, GLTexture::UI8, size.width, size.height)),
        plan_(record(context, model, size)),
        mask_(full(plan_.inputs()[2].shape(), 0)) {
    // Each frame writes a mask while the last one is held, so two take turns. This makes the first.
    run();
  }

  /// Returns before the GPU is done.
  void run() {
    const std::vector<Tensor> outputs =
        plan_.run({Tensor::from_texture(luma_), Tensor::from_texture(chroma_), mask_}, {result_});
    mask_ = outputs[1];
  }

  [[nodiscard]] const Tensor& mask() const { return mask_; }

 private:
  static Plan record(GLContext& context, const Model& model, Size size) {
    const Tensor luma = Tensor::input(context, {size.height, size.width, 1}, DataType::uint8);
    const Tensor chroma = Tensor::input(context, {size.height / 2, size.width / 2, 2}, DataType::uint8);
    const Tensor frame = from_nv12(luma, chroma);

    const Tensor small = transpose(resize(frame, {256, 256}), {0, 2, 3, 1});
    const Tensor found = transpose(model({small})[0], {0, 3, 1, 2});

    const Tensor previous = Tensor::input(context, found.shape());
    const Tensor mask = smooth_mask(found, previous);

    const Tensor person = clip(refine_mask(mask, frame) * 2 - 0.5, 0, 1);
    const Tensor background = blur(frame, static_cast<float>(size.height) / 50, 1 - mask);
    const Tensor result = background + (frame - background) * person;

    return compile({luma, chroma, previous}, {to_pixels(result), mask}, {.precision = Precision::fp16});
  }

  GLPlainTexture luma_;
  GLPlainTexture chroma_;
  GLPlainTexture result_;
  Plan plan_;
  Tensor mask_;
};

}  // namespace example
