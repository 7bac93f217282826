// The functions of Android's libnativewindow.so and libEGL.so that gltensor calls. They refuse what Android's would.
#include "android/stand_in.h"

#include <cstring>
#include <map>

namespace {

int display = 0;
std::map<void*, const AHardwareBuffer*> buffers;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): Android's names
extern "C" {

void AHardwareBuffer_describe(const AHardwareBuffer* buffer, void* description) {
  constexpr int kBytes = 40;
  constexpr int kUpToUsage = 24;
  std::memset(description, 0, kBytes);
  std::memcpy(description, buffer, kUpToUsage);
}

void* eglGetCurrentDisplay() { return &display; }

int eglGetError() { return 0x300C; }  // EGL_BAD_PARAMETER

void* eglGetNativeClientBufferANDROID(const AHardwareBuffer* buffer) {
  return const_cast<AHardwareBuffer*>(buffer + 1);
}

void* eglCreateImageKHR(void* on, void* context, unsigned target, void* client, const int* attributes) {
  const AHardwareBuffer* buffer = static_cast<const AHardwareBuffer*>(client) - 1;
  const bool is_preserved = attributes[0] == 0x30D2 && attributes[1] == 1 && attributes[2] == 0x3038;
  if (on != &display || context || target != 0x3140 || !is_preserved || !buffer->image) return nullptr;
  ++buffer->images_open;
  buffers[buffer->image] = buffer;
  return buffer->image;
}

unsigned eglDestroyImageKHR(void* on, void* image) {
  if (on == &display) --buffers[image]->images_open;
  return on == &display ? 1 : 0;
}
}
// NOLINTEND(readability-identifier-naming)
