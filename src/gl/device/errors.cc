// The part of Device that turns GL's errors into ours.
#include "gl/device/device.h"

namespace gltensor::gl {

bool Device::was_reset() const {
  return gl().optional.GetGraphicsResetStatus && gl().optional.GetGraphicsResetStatus() != GL_NO_ERROR;
}

void Device::check(std::string_view doing) {
  const ErrorWatch::Fault fault = gl().take_error();
  if (fault.error == GL_NO_ERROR) return;
  report(fault.error, text("while {}{}", doing, fault.function ? text(", from {}", fault.function) : std::string()));
}

bool Device::was_refused(std::string_view doing) {
  const GLenum error = gl().take_error().error;
  if (error == GL_OUT_OF_MEMORY || error == GL_CONTEXT_LOST_KHR) report(error, text("while {}", doing));
  return error != GL_NO_ERROR;
}

void Device::check_after_wait(std::string_view doing) {
  check(doing);
  if (was_reset()) report(GL_CONTEXT_LOST_KHR, text("while {}", doing));
}

void Device::report(GLenum error, const std::string& when) {
  // A reset may show first as any error at all.
  lost_ = lost_ || error == GL_CONTEXT_LOST_KHR || was_reset();
  const std::string message = text("{} {}", error_name(lost_ ? GL_CONTEXT_LOST_KHR : error), when);
  log_(LogLevel::error, "{}", message);
  if (lost_) throw Error(ErrorCode::context_lost, message);
  short_of_memory_ = error == GL_OUT_OF_MEMORY;
  throw Error(short_of_memory_ ? ErrorCode::out_of_memory : ErrorCode::driver_error, message);
}

}  // namespace gltensor::gl
