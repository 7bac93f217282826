#include "gl/platform/egl_context.h"

#include <array>
#include <utility>
#include <vector>

#include "core/format.h"

namespace gltensor::gl {

EglContext::EglContext(std::shared_ptr<const Egl> egl, EGLDisplay display, std::shared_ptr<void> native,
                       EGLContext share, EGLenum client_api)
    : egl_(std::move(egl)), native_(std::move(native)), shares_(share != EGL_NO_CONTEXT) {
  const Egl& api = *egl_;
  const auto require = [&](bool done, const char* step) {
    if (!done) fail(ErrorCode::no_context, "{} failed with {}", step, api.take_error());
  };
  require(display != EGL_NO_DISPLAY, "getting the display");
  // Never paired with eglTerminate: it is not counted, and would destroy the contexts of the display's other users.
  require(api.Initialize(display, nullptr, nullptr), "eglInitialize");
  own_.display = display;

  const bool surfaceless = api.has_extension(display, "EGL_KHR_surfaceless_context");
  const std::array<EGLint, 5> wanted{EGL_RENDERABLE_TYPE,
                                     client_api == EGL_OPENGL_API ? EGL_OPENGL_BIT : EGL_OPENGL_ES3_BIT,
                                     EGL_SURFACE_TYPE, surfaceless ? 0 : EGL_PBUFFER_BIT, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint configs = 0;
  require(api.ChooseConfig(display, wanted.data(), &config, 1, &configs), "eglChooseConfig");
  if (configs == 0) fail(ErrorCode::no_context, "the driver has no OpenGL ES 3.0 configuration");

  if (!surfaceless) {
    const std::array<EGLint, 5> size{EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_NONE};
    own_.draw = own_.read = api.CreatePbufferSurface(display, config, size.data());
    require(own_.draw != EGL_NO_SURFACE, "eglCreatePbufferSurface");
    owned_surface_.reset(own_.draw, [&api, display](void* surface) { api.DestroySurface(display, surface); });
  }

  const EGLenum host_api = api.QueryAPI();
  api.BindAPI(own_.api = client_api);
  // A context learns of a reset only if it asks to. One that shares must ask as the host's did, which most do not, and
  // must do without errors if the host's does.
  constexpr EGLint kNoError = 0x31B3;
  using Attribute = std::array<EGLint, 2>;
  const Attribute nothing{EGL_NONE, EGL_NONE};
  const Attribute resets =
      api.has_extension(display, "EGL_EXT_create_context_robustness")
          ? Attribute{EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT, EGL_LOSE_CONTEXT_ON_RESET_EXT}
          : nothing;
  for (const auto& [name, value] :
       shares_ ? std::vector{nothing, resets, Attribute{kNoError, EGL_TRUE}} : std::vector{resets, nothing}) {
    const std::array<EGLint, 5> attributes{EGL_CONTEXT_CLIENT_VERSION, 3, name, value, EGL_NONE};
    if (own_.context == EGL_NO_CONTEXT) own_.context = api.CreateContext(display, config, share, attributes.data());
  }
  const std::string error = api.take_error();
  api.BindAPI(host_api);
  if (own_.context == EGL_NO_CONTEXT) fail(ErrorCode::no_context, "eglCreateContext failed with {}", error);
  owned_context_.reset(own_.context, [&api, display](void* context) { api.DestroyContext(display, context); });
}

EglContext::EglContext(std::shared_ptr<const Egl> egl) : egl_(std::move(egl)), own_(current_binding()) {
  if (own_.context == EGL_NO_CONTEXT) {
    fail(ErrorCode::no_context,
         "no EGL context is current on this thread; for one that is not EGL's, pass a loader to adopt_current");
  }
  // The host's window may be gone by the time that its context has to be made current again.
  if (egl_->has_extension(own_.display, "EGL_KHR_surfaceless_context")) own_.draw = own_.read = EGL_NO_SURFACE;
}

std::unique_ptr<EglContext> EglContext::make_sharing() const {
  return std::make_unique<EglContext>(egl_, own_.display, native_, own_.context, own_.api);
}

EglContext::Binding EglContext::current_binding() const {
  return {egl_->QueryAPI(), egl_->GetCurrentDisplay(), egl_->GetCurrentSurface(EGL_DRAW),
          egl_->GetCurrentSurface(EGL_READ), egl_->GetCurrentContext()};
}

std::optional<EglContext::Displaced> EglContext::make_current() const {
  if (egl_->GetCurrentContext() == own_.context) return std::nullopt;
  const Binding displaced = current_binding();
  if (displaced.api != own_.api) egl_->BindAPI(own_.api);
  if (egl_->MakeCurrent(own_.display, own_.draw, own_.read, own_.context))
    return Displaced{displaced.api, {displaced.display, displaced.draw, displaced.read, displaced.context}};

  const EGLint error = egl_->GetError();
  egl_->BindAPI(displaced.api);
  if (error == EGL_BAD_ACCESS) {
    fail(ErrorCode::wrong_thread,
         "the context is current on another thread, or a context that is not EGL's is current on this one");
  }
  fail(error == EGL_CONTEXT_LOST ? ErrorCode::context_lost : ErrorCode::driver_error, "eglMakeCurrent failed with {}",
       egl_error_name(error));
}

void EglContext::restore(const Displaced& displaced) const noexcept {
  const auto [display, draw, read, context] = displaced.handles;
  const bool was_none = context == EGL_NO_CONTEXT;
  if (was_none) egl_->MakeCurrent(own_.display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  if (displaced.api != own_.api) egl_->BindAPI(displaced.api);
  if (!was_none) egl_->MakeCurrent(display, draw, read, context);
}

GLLoader EglContext::loader() const {
  return [egl = egl_](const char* name) { return egl->gl_function(name); };
}

}  // namespace gltensor::gl
