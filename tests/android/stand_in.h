// What stands in for an AHardwareBuffer where there is no Android.
#pragma once

#include <cstdint>

struct AHardwareBuffer {
  std::uint32_t width, height, layers, format;
  std::uint64_t usage;
  void* image;  ///< A real EGLImage, which is handed out as this buffer's.
  mutable int images_open = 0;
};
