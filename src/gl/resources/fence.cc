#include "gl/resources/fence.h"

namespace gltensor::gl {

Fence::Fence(Device& device) : device_(&device), handle_(device, ObjectType::fence) { device.flush(); }

bool Fence::await(GLuint64 nanoseconds) const {
  const GLenum state = device_->gl().ClientWaitSync(handle(), 0, nanoseconds);
  device_->check_after_wait("waiting for the GPU");
  if (state == GL_WAIT_FAILED)
    fail(ErrorCode::driver_error, "the driver refused to wait for a fence, and gave no reason");
  return state != GL_TIMEOUT_EXPIRED;
}

void Fence::wait() const {
  // A browser's fence signals only between its tasks. Reading a result there waits by itself.
  if (device_->gl().is_webgl()) {
    device_->finish();
    has_been_waited_for_ = true;
    return;
  }
  // In turns, so that a context that is lost meanwhile ends the wait.
  constexpr GLuint64 kTurn = 100'000'000;
  while (!await(kTurn)) continue;
}

}  // namespace gltensor::gl
