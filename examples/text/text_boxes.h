// From a text detector's probability map to boxes, and from boxes to a picture. Both are work for the host.
#pragma once

#include <gltensor/runtime/image.h>

#include <cstdint>
#include <span>
#include <vector>

namespace text_finder {

/// A rectangle in the photo's pixels, turned about the origin: its sides are in the turned axes.
struct TextBox {
  float angle = 0;  ///< In radians, clockwise.
  gltensor::Box sides;
};

/// A box for each line of text, from top to bottom. `map` has `map_size` values, and covers the whole photo.
std::vector<TextBox> find_boxes(std::span<const float> map, gltensor::Size map_size, gltensor::Size photo_size);

/// Tints and outlines a box in RGBA pixels.
void draw_box(const TextBox& box, std::span<std::uint8_t> pixels, gltensor::Size size);

}  // namespace text_finder
