#include "gl/platform/api.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "core/format.h"
#include "gl/platform/glad_loader.h"

namespace gltensor::gl {
namespace {

// A driver may hold several error flags, and one whose context is gone may never clear them.
constexpr int kMostFlags = 16;

[[noreturn]] void refuse_version(const GladGLES2Context& table) {
  fail(
      ErrorCode::no_context,
      "the context is \"{}\"; gltensor needs OpenGL ES 3.0, or OpenGL 4.3 or an earlier one with ARB_ES3_compatibility",
      reinterpret_cast<const char*>(table.GetString(GL_VERSION)));
}

[[gnu::noinline]] void require(bool is_found, const char* function) {
  if (!is_found) fail(ErrorCode::no_context, "the loader does not find {}", function);
}

bool is_browser(const GladGLES2Context& table) {
  return std::strstr(reinterpret_cast<const char*>(table.GetString(GL_VERSION)), "(WebGL 2") != nullptr;
}

bool is_in_webgl(std::string_view extension) {
  return extension == "GL_EXT_color_buffer_float" || extension == "GL_EXT_color_buffer_half_float" ||
         extension == "GL_OES_texture_float_linear" || extension == "GL_KHR_parallel_shader_compile";
}

GladGLES2Context load_es3(const GLLoader& loader) {
  const GladGLES2Context table = load_table(loader);
  const auto* version = table.GetString ? reinterpret_cast<const char*>(table.GetString(GL_VERSION)) : nullptr;
  if (!version)
    fail(ErrorCode::no_context, "no GL context is current on this thread, or the loader finds no functions");
  if (!table.ES_VERSION_3_0) refuse_version(table);
  if (!table.GetError) fail(ErrorCode::no_context, "the loader does not find glGetError");
  return table;
}

}  // namespace

void ErrorWatch::poll(const char* function) {
  for (int i = 0; i < kMostFlags; ++i) {
    const GLenum error = get_error_();
    if (error == GL_NO_ERROR) return;
    // These two make other calls fail in turn, so they are the cause.
    const bool is_cause =
        error == GL_CONTEXT_LOST_KHR || (error == GL_OUT_OF_MEMORY && first_.error != GL_CONTEXT_LOST_KHR);
    if (first_.error == GL_NO_ERROR || (is_cause && error != first_.error)) first_ = {error, function};
  }
}

ErrorWatch::Fault ErrorWatch::take() {
  poll(nullptr);
  return std::exchange(first_, {});
}

void ErrorWatch::drain_into(std::vector<GLenum>& known) const {
  for (int i = 0; i < kMostFlags; ++i) {
    const GLenum error = get_error_();
    if (error == GL_NO_ERROR) return;
    if (std::count(known.begin(), known.end(), error) == 0) known.push_back(error);
  }
}

Api::Api(const GLLoader& loader, bool debug, bool as_webgl)
    : table_(load_es3(loader)), is_webgl_(as_webgl || is_browser(table_)), watch_(table_.GetError, debug) {
#define GLTENSOR_REQUIRE(function) require((function).pointer != nullptr, (function).name);
  GLTENSOR_GL_FUNCTIONS(GLTENSOR_REQUIRE)
  GLTENSOR_NATIVE_FUNCTIONS(GLTENSOR_REQUIRE)
  identify();
  load_optional(loader);
  if (is_webgl_) {
    // What only puts the host's state back stays.
    std::erase_if(extensions_, [](const std::string& name) { return !is_in_webgl(name); });
    es_minor_version_ = 0;
    optional.EGLImageTargetTexture2D = nullptr;
    optional.TextureBarrier = nullptr;
  }
  if (es_minor_version_ < 1) return;
  GLTENSOR_GL31_FUNCTIONS(GLTENSOR_REQUIRE)
#undef GLTENSOR_REQUIRE
}

bool Api::has_extension(std::string_view name) const {
  return std::binary_search(extensions_.begin(), extensions_.end(), name);
}

void Api::identify() {
  // Past the watch, which would take an error of the host's for ours.
  GLint count = 0;
  table_.GetIntegerv(GL_NUM_EXTENSIONS, &count);
  for (GLint i = 0; i < count; ++i) {
    if (const GLubyte* name = table_.GetStringi(GL_EXTENSIONS, i))
      extensions_.emplace_back(reinterpret_cast<const char*>(name));
  }
  std::sort(extensions_.begin(), extensions_.end());
  std::pair<GLint, GLint> version;
  table_.GetIntegerv(GL_MAJOR_VERSION, &version.first);
  table_.GetIntegerv(GL_MINOR_VERSION, &version.second);
  es_minor_version_ = version.second;
  is_desktop_ =
      !std::string_view(reinterpret_cast<const char*>(table_.GetString(GL_VERSION))).starts_with("OpenGL ES ");
  if (!is_desktop_) return;

  // OpenGL 4.3 has all these. The first is only the language, and the rest are ES 3.0's functions.
  constexpr std::array kParts{"GL_ARB_ES3_compatibility",  "GL_ARB_ES2_compatibility", "GL_ARB_get_program_binary",
                              "GL_ARB_invalidate_subdata", "GL_ARB_texture_storage",   "GL_ARB_transform_feedback2"};
  const bool has_parts =
      std::all_of(kParts.begin(), kParts.end(), [&](const char* name) { return has_extension(name); });
  if (version < std::pair(4, 3) && (version < std::pair(3, 3) || !has_parts)) refuse_version(table_);
  es_minor_version_ = version >= std::pair(4, 3) && has_extension("GL_ARB_ES3_1_compatibility") ? 1 : 0;
}

void Api::load_optional(const GLLoader& loader) {
  // An address proves nothing: a loader may give one for any name.
  const auto load = [&]<class Pointer>(Pointer& pointer, const char* name, const char* extension, bool is_core) {
    if (is_core) pointer = reinterpret_cast<Pointer>(loader(name));
    for (const char* vendor : {"KHR", "OES", "EXT", "NV"}) {
      if (pointer || !extension || !has_extension(text("GL_{}_{}", vendor, extension))) continue;
      pointer = reinterpret_cast<Pointer>(loader(text("{}{}", name, vendor).c_str()));
    }
  };
  const bool es32 = es_minor_version_ >= 2;
  load(optional.GetGraphicsResetStatus, "glGetGraphicsResetStatus", "robustness",
       es32 || (is_desktop_ && has_extension("GL_KHR_robustness")));
  load(optional.EGLImageTargetTexture2D, "glEGLImageTargetTexture2D", "EGL_image", false);
  load(optional.MaxShaderCompilerThreads, "glMaxShaderCompilerThreads", "parallel_shader_compile", false);
  load(optional.TextureBarrier, "glTextureBarrier", "texture_barrier", false);
  load(optional.GetBufferSubData, "glGetBufferSubData", nullptr, is_browser(table_));
  load(optional.IsEnabledi, "glIsEnabledi", "draw_buffers_indexed", es32 || is_desktop_);
  load(optional.Enablei, "glEnablei", "draw_buffers_indexed", es32 || is_desktop_);
  load(optional.ColorMaski, "glColorMaski", "draw_buffers_indexed", es32 || is_desktop_);
  if (!optional.Enablei || !optional.ColorMaski) optional.IsEnabledi = nullptr;
  load(optional.PolygonMode, "glPolygonMode", nullptr, is_desktop_);
  load(optional.ClampColor, "glClampColor", nullptr, is_desktop_);
  load(optional.ClipControl, "glClipControl", nullptr, is_desktop_ && has_extension("GL_ARB_clip_control"));
  if (is_desktop_ && (!optional.PolygonMode || !optional.ClampColor))
    fail(ErrorCode::no_context, "the loader does not find glPolygonMode and glClampColor");
}

void Api::read_buffer(GLenum target, std::size_t size, void* bytes) const {
  if (optional.GetBufferSubData) return optional.GetBufferSubData(target, 0, static_cast<GLsizeiptr>(size), bytes);
  if (const void* mapped = table_.MapBufferRange(target, 0, static_cast<GLsizeiptr>(size), GL_MAP_READ_BIT)) {
    std::memcpy(bytes, mapped, size);
    table_.UnmapBuffer(target);
  }
}

GLint Api::integer(GLenum name) const {
  GLint value = 0;
  GetIntegerv(name, &value);
  return value;
}

std::string Api::string(GLenum name) const {
  const GLubyte* value = GetString(name);
  return value ? reinterpret_cast<const char*>(value) : "";
}

std::string error_name(GLenum error) {
  switch (error) {
    case GL_INVALID_ENUM: return "GL_INVALID_ENUM";
    case GL_INVALID_VALUE: return "GL_INVALID_VALUE";
    case GL_INVALID_OPERATION: return "GL_INVALID_OPERATION";
    case GL_INVALID_FRAMEBUFFER_OPERATION: return "GL_INVALID_FRAMEBUFFER_OPERATION";
    case GL_OUT_OF_MEMORY: return "GL_OUT_OF_MEMORY";
    case GL_CONTEXT_LOST_KHR: return "GL_CONTEXT_LOST";
    default: return text("GL error {:#x}", error);
  }
}

}  // namespace gltensor::gl
