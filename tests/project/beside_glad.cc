// A shared library with a GLAD 2 of its own, whose tables are laid out otherwise than gltensor's.
#include <glad/egl.h>
#include <glad/gles2.h>
#include <gltensor/gltensor.h>

#include <array>
#include <iostream>

using namespace gltensor;

int main() try {
  GLContext context;
  const GLContext::Scope scope(context);
  GladGLES2Context gl{};
  if (gladLoaderLoadEGL(EGL_NO_DISPLAY) == 0 || gladLoadGLES2Context(&gl, eglGetProcAddress) == 0) return 1;
  GLuint name = 0;
  gl.GenTextures(1, &name);
  gl.BindTexture(GL_TEXTURE_2D, name);
  gl.TexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 1, 1);

  GLContext adopted = GLContext::adopt_current();
  GLPlainTexture target = GLPlainTexture::wrap(adopted, name, GLTexture::UI8, 1, 1);
  GLFilter(adopted, "fill", "TEXTURE_OUTPUT(0, color); void main() { color = TEXTURE_STORE(vec4(0.2)); }")
      .run({}, {target});

  GLuint framebuffer = 0;
  gl.GenFramebuffers(1, &framebuffer);
  gl.BindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  gl.FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, name, 0);
  std::array<GLubyte, 4> pixel{};
  gl.ReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data());
  std::cout << "read by the host's GLAD: " << +pixel[0] << '\n';
} catch (const Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
