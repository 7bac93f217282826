// The EGL entry points. GLAD keeps EGL's in globals, so only its types are used.
#pragma once

#include <glad/egl.h>

#include <string>
#include <string_view>
#include <vector>

#include "gl/platform/shared_library.h"
#include "gltensor/gl/context.h"

namespace gltensor::gl {

class Egl {
 public:
  struct Device {
    EGLDeviceEXT handle;
    DeviceInfo info;
  };

  /// Throws `no_context` if there is no EGL library.
  Egl();

  /// Whether a display has an extension, or the library itself for EGL_NO_DISPLAY.
  [[nodiscard]] bool has_extension(EGLDisplay display, std::string_view name) const;
  [[nodiscard]] std::vector<Device> devices() const;
  [[nodiscard]] void* gl_function(const char* name) const;
  /// Clears the thread's EGL error, and names it.
  [[nodiscard]] std::string take_error() const;

 private:
  template <class Pointer>
  Pointer core(const char* name) const;
  template <class Pointer>
  Pointer extension(const char* name) const {
    return reinterpret_cast<Pointer>(GetProcAddress(name));
  }

  SharedLibrary library_{"libEGL.so.1", "libEGL.so"};
  SharedLibrary gles_{"libGLESv2.so.2", "libGLESv2.so"};

 public:
  const PFNEGLGETPROCADDRESSPROC GetProcAddress;
  const PFNEGLBINDAPIPROC BindAPI;
  const PFNEGLCHOOSECONFIGPROC ChooseConfig;
  const PFNEGLCREATECONTEXTPROC CreateContext;
  const PFNEGLCREATEPBUFFERSURFACEPROC CreatePbufferSurface;
  const PFNEGLDESTROYCONTEXTPROC DestroyContext;
  const PFNEGLDESTROYSURFACEPROC DestroySurface;
  const PFNEGLGETCURRENTCONTEXTPROC GetCurrentContext;
  const PFNEGLGETCURRENTDISPLAYPROC GetCurrentDisplay;
  const PFNEGLGETCURRENTSURFACEPROC GetCurrentSurface;
  const PFNEGLGETDISPLAYPROC GetDisplay;
  const PFNEGLGETERRORPROC GetError;
  const PFNEGLINITIALIZEPROC Initialize;
  const PFNEGLMAKECURRENTPROC MakeCurrent;
  const PFNEGLQUERYAPIPROC QueryAPI;
  const PFNEGLQUERYSTRINGPROC QueryString;
  const PFNEGLTERMINATEPROC Terminate;
  // These prove nothing by being there: ask `has_extension` first.
  const PFNEGLGETPLATFORMDISPLAYEXTPROC GetPlatformDisplayEXT;
  const PFNEGLQUERYDEVICESEXTPROC QueryDevicesEXT;
  const PFNEGLQUERYDEVICESTRINGEXTPROC QueryDeviceStringEXT;
};

std::string egl_error_name(EGLint error);

}  // namespace gltensor::gl
