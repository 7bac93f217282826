#pragma once

#include <gltensor/gltensor.h>
#include <gltensor/model/model.h>

namespace demo {

struct Blurred {
  gltensor::Tensor image;
  gltensor::Tensor person;  ///< The model's mask, as an image of one channel.
};

/// Blurs what a segmentation model does not take for a person. The model takes an RGB image from 0 to 1, with its
/// channels first or last, and gives a mask whose last channel is the person. It only records, as operators do.
Blurred blur_background(const gltensor::Tensor& image, const gltensor::Model& model);

}  // namespace demo
