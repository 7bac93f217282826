// Android's AHardwareBuffer. Its functions are found at run time, so this builds anywhere and for any API level.
#pragma once

#include <cstdint>
#include <memory>

#include "gltensor/gl/texture.h"

namespace gltensor::gl {

/// AHardwareBuffer_Desc, whose layout is part of Android's stable interface.
struct HardwareBufferFacts {
  std::uint32_t width = 0, height = 0, layers = 0, format = 0;
  std::uint64_t usage = 0;
  std::uint32_t stride = 0, reserved = 0;
  std::uint64_t also_reserved = 0;
};

/// Throws `unsupported` anywhere but on Android 8 or later, and `invalid_argument` unless shaders may read the buffer.
HardwareBufferFacts facts_of(const AHardwareBuffer* buffer);
/// The storage as which shaders see a buffer's format. Throws `type_mismatch` for YUV and vendors' own formats.
GLTexture::Type storage_for(const HardwareBufferFacts& facts);
/// An EGLImage of the current display, which holds the buffer. Throws `invalid_argument` if EGL refuses.
std::shared_ptr<void> image_of(const AHardwareBuffer* buffer);

}  // namespace gltensor::gl
