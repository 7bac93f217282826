// All that this example asks of gltensor.
#pragma once

#include <gltensor/gltensor.h>
#include <gltensor/onnx/model.h>

namespace example {

/// Blurs what a segmentation model does not take for a person, from one of the host's RGBA8 textures into another.
/// The model takes an RGB image from 0 to 1, and gives a mask whose last channel is the person.
class BackgroundBlur {
 public:
  BackgroundBlur(gltensor::GLContext& context, const gltensor::Model& model, gltensor::Size size, unsigned input,
                 unsigned output);

  /// Returns before the GPU is done.
  void run() { plan_.run({gltensor::Tensor::from_texture(input_)}, {output_}); }

 private:
  gltensor::GLPlainTexture input_;
  gltensor::GLPlainTexture output_;
  gltensor::Plan plan_;
};

}  // namespace example
