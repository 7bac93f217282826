#pragma once

namespace gltensor {

/// Texels from (x, y) up to but not including (x + width, y + height).
struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

}  // namespace gltensor
