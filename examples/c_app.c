/* usage: c_app MODEL
 * An application in C, with its own EGL context and textures. The model takes an RGB image, and gives a mask. */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <gltensor/c/gltensor.h>
#include <stdio.h>
#include <stdlib.h>

enum { kWidth = 640, kHeight = 352 };

static void check(glt_status status) {
  if (status == GLT_OK) return;
  (void)fprintf(stderr, "%s: %s\n", glt_status_name(status), glt_last_error());
  _Exit(1);
}

static void add_masks(const char* file, GLuint camera_id, GLuint mask_id, int frames) {
  const glt_context_options options = {.struct_size = sizeof options, .kind = GLT_CONTEXT_ADOPT};
  glt_context* context = NULL;
  check(glt_context_create(&options, &context));

  glt_texture_info info = {.struct_size = sizeof info, .width = kWidth, .height = kHeight, .gl_name = camera_id};
  glt_texture* camera = NULL;
  glt_texture* mask = NULL;
  check(glt_texture_create(context, &info, &camera));
  info.gl_name = mask_id;
  check(glt_texture_create(context, &info, &mask));

  glt_model* model = NULL;
  glt_tensor_info input = {.struct_size = sizeof input};
  check(glt_model_load(file, NULL, &model));
  check(glt_model_get_input(model, 0, &input));
  for (int channel = 0; channel < 3; ++channel) input.mean[channel] = input.deviation[channel] = 127.5F;

  while (frames-- > 0) {
    glt_tensor* image = NULL;
    glt_tensor* result = NULL;
    check(glt_tensor_from_texture(camera, &input, NULL, &image));
    check(glt_model_run(model, context, &image, 1, &result, 1));
    check(glt_tensor_to_texture(result, NULL, NULL, mask));
    glt_tensor_destroy(image);
    glt_tensor_destroy(result);
  }

  glt_model_destroy(model);
  glt_texture_destroy(camera);
  glt_texture_destroy(mask);
  glt_context_destroy(context);
}

/* It is left attached to the bound framebuffer. */
static GLuint new_target(void) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, kWidth, kHeight);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
  return texture;
}

int main(int argc, char** argv) {
  const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE};
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
  EGLContext context = eglInitialize(display, NULL, NULL) ? eglCreateContext(display, NULL, NULL, version) : NULL;
  if (argc != 2 || !context || !eglMakeCurrent(display, NULL, NULL, context)) {
    (void)fputs(argc != 2 ? "usage: c_app MODEL\n" : "c_app: EGL has no surfaceless ES 3.0 context\n", stderr);
    return 2;
  }

  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  const GLuint camera = new_target();
  glClearColor(1, 0.2F, 0, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  const GLuint mask = new_target();

  add_masks(argv[1], camera, mask, 2);

  GLubyte centre[4] = {0};
  glReadPixels(kWidth / 2, kHeight / 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, centre); /* its framebuffer is still bound */
  printf("mask: %d\n", centre[0]);
  eglMakeCurrent(display, NULL, NULL, NULL);
  eglDestroyContext(display, context);
  eglReleaseThread(); /* but no eglTerminate, after which Mesa leaks what its unloaded driver held */
  return 0;
}
