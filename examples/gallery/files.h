#pragma once

#include <gltensor/gltensor.h>

#include <string>
#include <vector>

namespace gallery {

struct Label {
  std::string text;
  int x;
  int y;
};

/// A photo as an RGB image, upright and with white behind what is transparent. Throws `gltensor::Error`.
gltensor::Tensor load_photo(gltensor::GLContext& context, const std::string& path);
/// Writes an RGBA8 texture as a PNG, with labels on it. Throws `gltensor::Error`.
void save_sheet(const gltensor::GLTexture& sheet, std::vector<Label> labels, const std::string& path);

}  // namespace gallery
