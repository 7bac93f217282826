#include "gl/resources/fence.h"
#include "gl/public/access.h"
#include "gltensor/gl/fence.h"

namespace gltensor {

GLFence::GLFence(GLContext& context) {
  gl::Device& device = *gl::Access::device(context);
  const gl::Current current(device);
  fence_ = std::make_unique<gl::Fence>(device);
}

GLFence::GLFence(GLFence&& other) noexcept = default;
GLFence& GLFence::operator=(GLFence&& other) noexcept = default;
GLFence::~GLFence() = default;

bool GLFence::ready() const {
  const gl::Current current(held(fence_, "GLFence")->device());
  return fence_->ready();
}

void GLFence::wait() const {
  const gl::Current current(held(fence_, "GLFence")->device());
  fence_->wait();
}

void* GLFence::handle() const { return held(fence_, "GLFence")->handle(); }

}  // namespace gltensor
