#pragma once

#include <memory>

#include "gltensor/gl/context.h"

namespace gltensor {

namespace gl {
class Fence;
}

/// Marks the end of the work that a context has been given so far, and starts the GPU on it. Move-only.
class GLFence {
 public:
  explicit GLFence(GLContext& context);
  GLFence(GLFence&& other) noexcept;
  GLFence& operator=(GLFence&& other) noexcept;
  GLFence(const GLFence&) = delete;
  GLFence& operator=(const GLFence&) = delete;
  ~GLFence();

  /// Whether that work is done. These two use the context, and throw `context_lost` if it was.
  [[nodiscard]] bool ready() const;
  void wait() const;
  /// The `GLsync`, which stays this object's. Any thread may ask for it, for `glWaitSync` or `glClientWaitSync` in a
  /// context that shares with this one.
  [[nodiscard]] void* handle() const;

 private:
  std::unique_ptr<gl::Fence> fence_;
};

}  // namespace gltensor
