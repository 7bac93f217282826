#include "gl/api.h"

#include <utility>

#include "core/format.h"
#include "gl/glad_loader.h"

namespace gltensor::gl {
namespace {

GladGLES2Context load_es3(const GLLoader& loader) {
  const GladGLES2Context table = load_table(loader);
  const auto* version = table.GetString ? reinterpret_cast<const char*>(table.GetString(GL_VERSION)) : nullptr;
  if (!version)
    fail(ErrorCode::no_context, "no GL context is current on this thread, or the loader finds no functions");
  if (!table.ES_VERSION_3_0 || !std::string_view(version).starts_with("OpenGL ES ")) {
    fail(ErrorCode::no_context, "the context is \"{}\"; gltensor needs OpenGL ES 3.0 or later", version);
  }
  if (!table.GetError) fail(ErrorCode::no_context, "the loader does not find glGetError");
  return table;
}

}  // namespace

void ErrorWatch::poll(const char* function) {
  // A driver may hold several flags, and one whose context is gone may never clear them.
  constexpr int kMostFlags = 16;
  for (int i = 0; i < kMostFlags; ++i) {
    const GLenum error = get_error_();
    if (error == GL_NO_ERROR) return;
    if (first_.error == GL_NO_ERROR || error == GL_CONTEXT_LOST_KHR) first_ = {error, function};
  }
}

ErrorWatch::Fault ErrorWatch::take() {
  poll(nullptr);
  return std::exchange(first_, {});
}

Api::Api(const GLLoader& loader, bool debug) : table_(load_es3(loader)), watch_(table_.GetError, debug) {
  const auto require = [&](const auto& function) {
    if (!function.pointer) fail(ErrorCode::no_context, "the loader does not find {}", function.name);
  };
#define GLTENSOR_REQUIRE(name) require(name);
  GLTENSOR_GL_FUNCTIONS(GLTENSOR_REQUIRE)
  if (!table_.ES_VERSION_3_1) return;
  GLTENSOR_GL31_FUNCTIONS(GLTENSOR_REQUIRE)
#undef GLTENSOR_REQUIRE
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
