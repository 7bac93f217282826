#pragma once

#include "gl/platform/glad_loader.h"
#include "gl/platform/headless.h"
#include "support/gpu.h"

namespace gltensor::test {

/// An application with a context of its own, which is current for as long as this lives.
struct Host {
  Host() = default;
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host() { egl->restore(displaced.value_or(gl::EglContext::Displaced{EGL_OPENGL_ES_API})); }

  [[nodiscard]] GLint integer(GLenum name) const {
    GLint value = 0;
    gl.GetIntegerv(name, &value);
    return value;
  }

  /// As an application would make it: mutable storage, and the default parameters, which ask for mipmaps.
  GLuint texture(GLenum internal, int width, int height, GLenum component, const void* data) const {
    GLuint name = 0;
    gl.GenTextures(1, &name);
    gl.BindTexture(GL_TEXTURE_2D, name);
    gl.TexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(internal), width, height, 0, GL_RGBA, component, data);
    return name;
  }

  /// An EGLImage of the texture that is bound.
  [[nodiscard]] std::shared_ptr<void> image_of(GLuint texture) const {
    const GLLoader loader = egl->loader();
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    const std::array<EGLAttrib, 3> attributes{EGL_IMAGE_PRESERVED, EGL_TRUE, EGL_NONE};
    void* buffer =
        reinterpret_cast<void*>(std::uintptr_t{texture});  // NOLINT(performance-no-int-to-ptr): EGL's convention
    void* display = egl->display();
    return {reinterpret_cast<PFNEGLCREATEIMAGEPROC>(loader("eglCreateImage"))(display, egl->handle(), EGL_GL_TEXTURE_2D,
                                                                              buffer, attributes.data()),
            [=](void* image) { reinterpret_cast<PFNEGLDESTROYIMAGEPROC>(loader("eglDestroyImage"))(display, image); }};
  }

  /// The host's loader, with one function replaced.
  template <class Function>
  [[nodiscard]] GLLoader loader_with(std::string_view replaced, Function* replacement) const {
    return [=, real = egl->loader()](const char* name) {
      return name == replaced ? reinterpret_cast<void*>(replacement) : real(name);
    };
  }

  std::unique_ptr<gl::EglContext> egl = gl::make_headless(Platform::any, std::nullopt);
  std::optional<gl::EglContext::Displaced> displaced = egl->make_current();
  GladGLES2Context gl = gl::load_table(egl->loader());
};

}  // namespace gltensor::test
