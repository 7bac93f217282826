// usage: compile_shaders FRAGMENT_SHADER...
// Draws once with each, after a line with its name. All that the driver says of it follows on standard error, for
// shader_stats.py. It is plain GL, so that it serves the shaders of any release.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
// After the above, which it needs.
#include <GLES2/gl2ext.h>

#include <array>
#include <fstream>
#include <iostream>
#include <regex>
#include <sstream>
#include <vector>

namespace {

constexpr const char* kOneTriangle =
    "#version 300 es\nvoid main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }";

bool open_context() {
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
  const std::array<EGLint, 5> attributes{EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_OPENGL_DEBUG, EGL_TRUE, EGL_NONE};
  return eglInitialize(display, nullptr, nullptr) &&
         eglMakeCurrent(display, nullptr, nullptr, eglCreateContext(display, nullptr, nullptr, attributes.data()));
}

GLuint program_of(const std::string& source) {
  const GLuint program = glCreateProgram();
  for (const auto& [type, text] : {std::pair{GL_VERTEX_SHADER, kOneTriangle}, {GL_FRAGMENT_SHADER, source.c_str()}}) {
    const GLuint shader = glCreateShader(type);
    glShaderSource(shader, 1, &text, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
  }
  glLinkProgram(program);
  return program;
}

GLuint small_texture(GLenum target, bool holds_integers, bool is_signed) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(target, texture);
  const GLenum format = holds_integers ? (is_signed ? GL_RGBA32I : GL_RGBA32UI) : GL_RGBA16F;
  target == GL_TEXTURE_2D ? glTexStorage2D(target, 1, format, 4, 4) : glTexStorage3D(target, 1, format, 4, 4, 2);
  glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  return texture;
}

/// Some drivers finish a shader only when they know the formats that it draws to.
void draw_with(const std::string& source) {
  const GLuint program = program_of(source);
  glUseProgram(program);
  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  static const std::regex declaration(R"((out|uniform) (?:\w+p )?([iu]?)(vec.|sampler2D(Array)?) (\w+))");
  std::vector<GLenum> targets;
  GLint unit = 0;
  for (std::sregex_iterator found(source.begin(), source.end(), declaration), end; found != end; ++found) {
    const std::smatch& words = *found;
    if (words[1] == "uniform" && words[3].str().starts_with("vec")) continue;
    glActiveTexture(GL_TEXTURE0 + unit);
    const GLuint texture =
        small_texture(words[4].matched ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D, words[2] != "", words[2] == "i");
    if (words[1] == "uniform") {
      glUniform1i(glGetUniformLocation(program, words[5].str().c_str()), unit++);
    } else {
      targets.push_back(GL_COLOR_ATTACHMENT0 + targets.size());
      glFramebufferTexture2D(GL_FRAMEBUFFER, targets.back(), GL_TEXTURE_2D, texture, 0);
    }
  }
  glDrawBuffers(static_cast<GLsizei>(targets.size()), targets.data());
  glDrawArrays(GL_TRIANGLES, 0, 3);
  glFlush();
  glDeleteProgram(program);
}

}  // namespace

int main(int argc, char** argv) try {
  if (!open_context()) throw std::runtime_error("there is no OpenGL ES 3.0 context");
  const auto listen =
      reinterpret_cast<PFNGLDEBUGMESSAGECALLBACKKHRPROC>(eglGetProcAddress("glDebugMessageCallbackKHR"));
  listen(
      [](GLenum, GLenum, GLuint, GLenum, GLsizei, const GLchar* message, const void*) { std::cerr << message << '\n'; },
      nullptr);
  glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS_KHR);
  constexpr GLsizeiptr kLargestBlock = 65536;
  GLuint block = 0;
  glGenBuffers(1, &block);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, block);
  glBufferData(GL_UNIFORM_BUFFER, kLargestBlock, nullptr, GL_STATIC_DRAW);
  glViewport(0, 0, 4, 4);
  for (const std::string& file : std::vector<std::string>(argv + 1, argv + argc)) {
    std::cerr << "== " << file << '\n';
    std::ostringstream source;
    source << std::ifstream(file).rdbuf();
    draw_with(source.str());
    if (glGetError() != GL_NO_ERROR) throw std::runtime_error(file + " cannot be drawn with");
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
