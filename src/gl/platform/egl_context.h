#pragma once

#include <memory>
#include <optional>

#include "gl/platform/context.h"
#include "gl/platform/egl.h"

namespace gltensor::gl {

class EglContext final : public PlatformContext {
 public:
  /// Makes an ES 3.0 context on `display`, and keeps `native` alive under it. Throws `no_context`.
  EglContext(std::shared_ptr<const Egl> egl, EGLDisplay display, std::shared_ptr<void> native,
             EGLContext share = EGL_NO_CONTEXT, EGLenum client_api = EGL_OPENGL_ES_API);
  /// Borrows the context that is current. Throws `no_context` if there is none.
  explicit EglContext(std::shared_ptr<const Egl> egl);

  [[nodiscard]] std::unique_ptr<EglContext> make_sharing() const;

  [[nodiscard]] std::optional<Displaced> make_current() const override;
  void restore(const Displaced& displaced) const noexcept override;
  [[nodiscard]] GLLoader loader() const override;
  [[nodiscard]] bool has_host() const override { return !owned_context_ || shares_; }
  [[nodiscard]] EGLDisplay display() const { return own_.display; }
  [[nodiscard]] EGLContext handle() const { return own_.context; }

 private:
  /// What is current on a thread.
  struct Binding {
    EGLenum api = EGL_OPENGL_ES_API;
    EGLDisplay display = EGL_NO_DISPLAY;
    EGLSurface draw = EGL_NO_SURFACE;
    EGLSurface read = EGL_NO_SURFACE;
    EGLContext context = EGL_NO_CONTEXT;
  };

  [[nodiscard]] Binding current_binding() const;

  std::shared_ptr<const Egl> egl_;
  std::shared_ptr<void> native_;
  std::shared_ptr<void> owned_surface_;
  std::shared_ptr<void> owned_context_;
  Binding own_;
  bool shares_ = false;
};

}  // namespace gltensor::gl
