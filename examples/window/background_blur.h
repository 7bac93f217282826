// All that this example asks of gltensor.
#pragma once

#include <gltensor/gltensor.h>
#include <gltensor/model/model.h>

namespace example {

/// The demo's blur, from one of the host's RGBA8 textures into another.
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
