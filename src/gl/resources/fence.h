#pragma once

#include "gl/device/device.h"

namespace gltensor::gl {

/// The end of the work so far. It needs the context current, apart from destruction.
class Fence {
 public:
  /// Starts the GPU on that work, so that it ends with nobody waiting.
  explicit Fence(Device& device);

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] GLsync handle() const { return handle_.fence(); }
  [[nodiscard]] bool ready() const { return has_been_waited_for_ || await(0); }
  void wait() const;

 private:
  [[nodiscard]] bool await(GLuint64 nanoseconds) const;

  Device* device_;  // which the handle keeps alive
  Handle handle_;
  mutable bool has_been_waited_for_ = false;
};

}  // namespace gltensor::gl
