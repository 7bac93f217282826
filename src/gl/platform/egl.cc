#include "gl/platform/egl.h"

#include <array>

#include "core/format.h"
#include "core/integers.h"

namespace gltensor::gl {
namespace {

bool lists(const char* words, std::string_view word) {
  return words && text(" {} ", words).find(text(" {} ", word)) != std::string::npos;
}

}  // namespace

template <class Pointer>
Pointer Egl::core(const char* name) const {
  if (!library_) {
    fail(ErrorCode::no_context,
         "libEGL.so.1 cannot be opened. Install it with your GPU's driver; on Debian or Ubuntu, "
         "`apt install libegl1 libegl-mesa0 libgl1-mesa-dri` gives Mesa, which also works with no GPU");
  }
  const auto function = library_.find<Pointer>(name);
  if (!function) fail(ErrorCode::no_context, "the EGL library has no {}; gltensor needs EGL 1.4 or later", name);
  return function;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are members' names
#define GLTENSOR_LOAD(source, name) name(source<std::remove_const_t<decltype(name)>>("egl" #name))
Egl::Egl()
    : GLTENSOR_LOAD(core, GetProcAddress),
      GLTENSOR_LOAD(core, BindAPI),
      GLTENSOR_LOAD(core, ChooseConfig),
      GLTENSOR_LOAD(core, CreateContext),
      GLTENSOR_LOAD(core, CreatePbufferSurface),
      GLTENSOR_LOAD(core, DestroyContext),
      GLTENSOR_LOAD(core, DestroySurface),
      GLTENSOR_LOAD(core, GetCurrentContext),
      GLTENSOR_LOAD(core, GetCurrentDisplay),
      GLTENSOR_LOAD(core, GetCurrentSurface),
      GLTENSOR_LOAD(core, GetDisplay),
      GLTENSOR_LOAD(core, GetError),
      GLTENSOR_LOAD(core, Initialize),
      GLTENSOR_LOAD(core, MakeCurrent),
      GLTENSOR_LOAD(core, QueryAPI),
      GLTENSOR_LOAD(core, QueryString),
      GLTENSOR_LOAD(core, Terminate),
      GLTENSOR_LOAD(extension, GetPlatformDisplayEXT),
      GLTENSOR_LOAD(extension, QueryDevicesEXT),
      GLTENSOR_LOAD(extension, QueryDeviceStringEXT) {}
#undef GLTENSOR_LOAD

bool Egl::has_extension(EGLDisplay display, std::string_view name) const {
  return lists(QueryString(display, EGL_EXTENSIONS), name);
}

std::vector<Egl::Device> Egl::devices() const {
  EGLint count = 0;
  const bool enumerable = has_extension(EGL_NO_DISPLAY, "EGL_EXT_device_base") ||
                          has_extension(EGL_NO_DISPLAY, "EGL_EXT_device_enumeration");
  if (!enumerable || !QueryDevicesEXT(0, nullptr, &count) || count <= 0) return {};
  std::vector<EGLDeviceEXT> handles(count);
  if (!QueryDevicesEXT(count, handles.data(), &count)) return {};
  handles.resize(count);

  std::vector<Device> devices;
  for (EGLDeviceEXT handle : handles) {
    const char* extensions = QueryDeviceStringEXT(handle, EGL_EXTENSIONS);
    const auto query = [&](const char* extension, EGLint what) {
      return lists(extensions, extension) ? QueryDeviceStringEXT(handle, what) : nullptr;
    };
    const bool software = lists(extensions, "EGL_MESA_device_software");
    const char* name = query("EGL_EXT_device_query_name", EGL_RENDERER_EXT);
    if (!name) name = query("EGL_EXT_device_drm", EGL_DRM_DEVICE_FILE_EXT);
    if (!name) name = software ? "Mesa software renderer" : "unnamed device";
    devices.push_back({handle, {count_of(devices), name, software}});
  }
  return devices;
}

void* Egl::gl_function(const char* name) const {
  // Before EGL 1.5, eglGetProcAddress need not know core functions.
  void* function = reinterpret_cast<void*>(GetProcAddress(name));
  return function ? function : gles_.find(name);
}

std::string Egl::take_error() const { return egl_error_name(GetError()); }

std::string egl_error_name(EGLint error) {
  constexpr std::array kNames{"SUCCESS",       "NOT_INITIALIZED", "BAD_ACCESS",        "BAD_ALLOC",
                              "BAD_ATTRIBUTE", "BAD_CONFIG",      "BAD_CONTEXT",       "BAD_CURRENT_SURFACE",
                              "BAD_DISPLAY",   "BAD_MATCH",       "BAD_NATIVE_PIXMAP", "BAD_NATIVE_WINDOW",
                              "BAD_PARAMETER", "BAD_SURFACE",     "CONTEXT_LOST"};
  const int index = error - EGL_SUCCESS;
  return index >= 0 && index < count_of(kNames) ? text("EGL_{}", kNames[index]) : text("EGL error {:#x}", error);
}

}  // namespace gltensor::gl
