// The GL entry points of one context.
#pragma once

#include <glad/gles2.h>

#include <string>
#include <type_traits>
#include <vector>

#include "gltensor/gl/context.h"

namespace gltensor::gl {

// clang-format off
#define GLTENSOR_GL_FUNCTIONS(X) \
  X(ActiveTexture) X(AttachShader) X(BeginQuery) X(BindBuffer) X(BindBufferBase) X(BindBufferRange) X(BindFramebuffer) \
  X(BindSampler) X(BindTexture) X(BindVertexArray) X(BufferData) X(BufferSubData) X(CheckFramebufferStatus) \
  X(ClearBufferfv) X(ClearBufferiv) X(ClearBufferuiv) X(ClientWaitSync) X(ColorMask) X(CompileShader) X(CreateProgram) \
  X(CreateShader) X(DeleteBuffers) X(DeleteFramebuffers) X(DeleteProgram) X(DeleteQueries) X(DeleteSamplers) \
  X(DeleteShader) X(DeleteSync) X(DeleteTextures) X(DeleteVertexArrays) X(DepthRangef) X(DetachShader) X(Disable) \
  X(DrawArrays) X(DrawBuffers) X(Enable) X(EnableVertexAttribArray) X(EndQuery) X(FenceSync) X(Finish) X(Flush) \
  X(FramebufferTexture2D) X(FramebufferTextureLayer) X(FrontFace) X(GenBuffers) X(GenFramebuffers) X(GenQueries) \
  X(GenSamplers) X(GenTextures) X(GenVertexArrays) X(GetActiveAttrib) X(GetActiveUniform) X(GetActiveUniformBlockName) \
  X(GetActiveUniformBlockiv) X(GetActiveUniformsiv) X(GetAttribLocation) X(GetFloatv) X(GetInteger64i_v) \
  X(GetInteger64v) X(GetIntegeri_v) X(GetIntegerv) X(GetProgramInfoLog) X(GetProgramiv) X(GetQueryObjectuiv) \
  X(GetQueryiv) X(GetShaderInfoLog) X(GetShaderiv) X(GetString) X(GetStringi) X(GetTexParameteriv) \
  X(GetUniformLocation) X(Hint) X(InvalidateFramebuffer) X(IsEnabled) X(IsSync) X(IsTexture) X(LinkProgram) \
  X(PauseTransformFeedback) X(PixelStorei) X(ReadPixels) X(ResumeTransformFeedback) X(SamplerParameteri) \
  X(ShaderSource) X(TexParameteri) X(TexStorage2D) X(TexStorage3D) X(TexSubImage2D) X(TexSubImage3D) X(Uniform1fv) \
  X(Uniform1iv) X(Uniform1uiv) X(Uniform2fv) X(Uniform2iv) X(Uniform2uiv) X(Uniform3fv) X(Uniform3iv) X(Uniform3uiv) \
  X(Uniform4fv) X(Uniform4iv) X(Uniform4uiv) X(UniformBlockBinding) X(UniformMatrix2fv) X(UniformMatrix2x3fv) \
  X(UniformMatrix2x4fv) X(UniformMatrix3fv) X(UniformMatrix3x2fv) X(UniformMatrix3x4fv) X(UniformMatrix4fv) \
  X(UniformMatrix4x2fv) X(UniformMatrix4x3fv) X(UseProgram) X(ValidateProgram) X(VertexAttribPointer) X(Viewport) \
  X(WaitSync)
// Those of ES 3.0 that WebGL lacks.
#define GLTENSOR_NATIVE_FUNCTIONS(X) \
  X(GetProgramBinary) X(MapBufferRange) X(ProgramBinary) X(ProgramParameteri) X(UnmapBuffer)
#define GLTENSOR_GL31_FUNCTIONS(X) \
  X(DispatchCompute) X(GetProgramResourceIndex) X(GetProgramResourceiv) X(GetTexLevelParameteriv) X(MemoryBarrier)
// clang-format on

/// Watches GL's error flag. It never throws, so GL can be called from destructors; `Device::check` reports.
class ErrorWatch {
 public:
  struct Fault {
    GLenum error = GL_NO_ERROR;
    const char* function = nullptr;  ///< Known in debug mode only.
  };

  ErrorWatch(PFNGLGETERRORPROC get_error, bool every_call) : get_error_(get_error), every_call_(every_call) {}

  void after(const char* function) {
    if (every_call_) poll(function);
  }
  /// The first error since the last time, which this clears.
  Fault take();
  /// Adds the errors that are pending to those in `known`, and clears them.
  void drain_into(std::vector<GLenum>& known) const;

 private:
  void poll(const char* function);

  PFNGLGETERRORPROC get_error_;
  bool every_call_;
  Fault first_;
};

template <class Pointer>
struct Function;

template <class Result, class... Args>
struct Function<Result (*)(Args...)> {
  Result (*pointer)(Args...);
  const char* name;
  ErrorWatch* watch;

  static Result absent(Args... /*unused*/) { return Result(); }

  Result operator()(Args... arguments) const {
    if constexpr (std::is_void_v<Result>) {
      pointer(arguments...);
      watch->after(name);
    } else {
      const Result result = pointer(arguments...);
      watch->after(name);
      return result;
    }
  }
};

/// From extensions or ES 3.2, and null where the driver has neither.
struct OptionalFunctions {
  GLenum (*GetGraphicsResetStatus)() = nullptr;
  void (*EGLImageTargetTexture2D)(GLenum, void*) = nullptr;
  void (*MaxShaderCompilerThreads)(GLuint) = nullptr;
  void (*TextureBarrier)() = nullptr;
  void (*GetBufferSubData)(GLenum, GLintptr, GLsizeiptr, void*) = nullptr;  ///< A browser's.
  // These three come together.
  GLboolean (*IsEnabledi)(GLenum, GLuint) = nullptr;
  void (*Enablei)(GLenum, GLuint) = nullptr;
  void (*ColorMaski)(GLuint, GLboolean, GLboolean, GLboolean, GLboolean) = nullptr;
  // Desktop GL's. Only the last may be missing there.
  void (*PolygonMode)(GLenum, GLenum) = nullptr;
  void (*ClampColor)(GLenum, GLenum) = nullptr;
  void (*ClipControl)(GLenum, GLenum) = nullptr;
};

class Api {
 public:
  /// The context must be current. Throws `no_context` unless it is OpenGL ES 3.0 or later, or desktop GL with
  /// all of that. `as_webgl` holds it to what a browser has.
  Api(const GLLoader& loader, bool debug, bool as_webgl);
  Api(const Api&) = delete;
  Api& operator=(const Api&) = delete;

  [[nodiscard]] GLint integer(GLenum name) const;
  [[nodiscard]] std::string string(GLenum name) const;
  [[nodiscard]] ErrorWatch::Fault take_error() const { return watch_.take(); }
  void drain_errors(std::vector<GLenum>& known) const { watch_.drain_into(known); }
  [[nodiscard]] bool is_desktop() const { return is_desktop_; }
  /// Then the functions that WebGL lacks do nothing, and a fence cannot be waited for.
  [[nodiscard]] bool is_webgl() const { return is_webgl_; }
  /// Copies the start of the bound buffer, as WebGL does in place of mapping it.
  void read_buffer(GLenum target, std::size_t size, void* bytes) const;
  /// Of the newest ES 3 whose shaders and functions it has.
  [[nodiscard]] int es_minor_version() const { return es_minor_version_; }
  /// All that the driver has, whatever the profile. Sorted.
  [[nodiscard]] const std::vector<std::string>& extensions() const { return extensions_; }
  [[nodiscard]] bool has_extension(std::string_view name) const;

 private:
  void identify();
  void load_optional(const GLLoader& loader);

  GladGLES2Context table_;
  bool is_webgl_;
  mutable ErrorWatch watch_;
  std::vector<std::string> extensions_;
  bool is_desktop_ = false;
  int es_minor_version_ = 0;

 public:
  OptionalFunctions optional;
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name
#define GLTENSOR_DECLARE(name) const Function<decltype(GladGLES2Context::name)> name{table_.name, "gl" #name, &watch_};
  GLTENSOR_GL_FUNCTIONS(GLTENSOR_DECLARE)
#undef GLTENSOR_DECLARE
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GLTENSOR_DECLARE(name)                                                                                        \
  const Function<decltype(GladGLES2Context::name)> name{is_webgl_ ? decltype(name)::absent : table_.name, "gl" #name, \
                                                        &watch_};
  // NOLINTEND(bugprone-macro-parentheses)
  GLTENSOR_NATIVE_FUNCTIONS(GLTENSOR_DECLARE)
  GLTENSOR_GL31_FUNCTIONS(GLTENSOR_DECLARE)
#undef GLTENSOR_DECLARE
};

std::string error_name(GLenum error);

}  // namespace gltensor::gl
