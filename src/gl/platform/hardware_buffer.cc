#include "gl/platform/hardware_buffer.h"

#include <array>

#include "core/format.h"
#include "gl/platform/egl.h"

namespace gltensor::gl {
namespace {

template <class Function>
Function* android_function(const char* library, const char* name) {
  const auto function = SharedLibrary{library}.find<Function*>(name);
  if (!function) {
    fail(ErrorCode::unsupported, "an AHardwareBuffer needs Android 8 or later: there is no {} with {}", library, name);
  }
  return function;
}

}  // namespace

HardwareBufferFacts facts_of(const AHardwareBuffer* buffer) {
  constexpr std::uint64_t kSampled = 1U << 8;
  constexpr std::uint64_t kProtected = 1U << 14;
  if (!buffer) fail(ErrorCode::invalid_argument, "the AHardwareBuffer is a null pointer");
  HardwareBufferFacts facts;
  android_function<void(const AHardwareBuffer*, void*)>("libnativewindow.so", "AHardwareBuffer_describe")(buffer,
                                                                                                          &facts);
  if ((facts.usage & kSampled) == 0) {
    fail(ErrorCode::invalid_argument, "the AHardwareBuffer was made without AHARDWAREBUFFER_USAGE_GPU_SAMPLED_IMAGE");
  }
  if ((facts.usage & kProtected) != 0) fail(ErrorCode::invalid_argument, "the AHardwareBuffer's content is protected");
  if (facts.layers != 1) fail(ErrorCode::invalid_argument, "the AHardwareBuffer has {} layers, not 1", facts.layers);
  return facts;
}

GLTexture::Type storage_for(const HardwareBufferFacts& facts) {
  enum : std::uint32_t { kRgba8 = 1, kRgbx8, kRgb8, kRgb565, kRgba16f = 0x16, kRgb10a2 = 0x2b, kR8 = 0x38 };
  switch (facts.format) {
    case kRgba8:
    case kRgbx8:
    case kRgb8:
    case kRgb565: return GLTexture::UI8;
    case kRgba16f:
    case kRgb10a2: return GLTexture::FP16;
    case kR8: return GLTexture::R8;
    default:
      fail(ErrorCode::type_mismatch, "the AHardwareBuffer has format {:#x}, which only a GLExternalTexture can show",
           facts.format);
  }
}

std::shared_ptr<void> image_of(const AHardwareBuffer* buffer) {
  constexpr const char* kEgl = "libEGL.so";
  constexpr EGLenum kNativeBuffer = 0x3140;  // EGL_NATIVE_BUFFER_ANDROID
  const auto client = android_function<void*(const AHardwareBuffer*)>(kEgl, "eglGetNativeClientBufferANDROID");
  const auto create =
      android_function<void*(EGLDisplay, EGLContext, EGLenum, void*, const EGLint*)>(kEgl, "eglCreateImageKHR");
  const auto destroy = android_function<EGLBoolean(EGLDisplay, void*)>(kEgl, "eglDestroyImageKHR");
  const auto error = android_function<EGLint()>(kEgl, "eglGetError");
  EGLDisplay display = android_function<EGLDisplay()>(kEgl, "eglGetCurrentDisplay")();

  const std::array<EGLint, 3> attributes{EGL_IMAGE_PRESERVED, EGL_TRUE, EGL_NONE};
  void* image = create(display, EGL_NO_CONTEXT, kNativeBuffer, client(buffer), attributes.data());
  if (!image)
    fail(ErrorCode::invalid_argument, "EGL makes no image of the AHardwareBuffer: {}", egl_error_name(error()));
  return {image, [=](void* made) { destroy(display, made); }};
}

}  // namespace gltensor::gl
