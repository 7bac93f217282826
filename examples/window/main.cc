// An application that owns its window, its context and its textures, and lets gltensor blur each frame's background.
#include <GLES3/gl3.h>
#include <SDL.h>
#include <stb_easy_font.h>
#include <stb_image.h>

#include <array>
#include <chrono>
#include <cmath>
#include <iostream>
#include <memory>

#include "background_blur.h"

namespace {

constexpr gltensor::Size kSize{640, 360};

/// An RGBA8 texture with a framebuffer around it.
class Surface {
 public:
  explicit Surface(gltensor::Size size, const void* pixels = nullptr) : size_(size) {
    glGenTextures(1, &texture_);
    glBindTexture(GL_TEXTURE_2D, texture_);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size.width, size.height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    glGenFramebuffers(1, &framebuffer_);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture_, 0);
  }
  Surface(const Surface&) = delete;
  Surface& operator=(const Surface&) = delete;
  ~Surface() {
    glDeleteFramebuffers(1, &framebuffer_);
    glDeleteTextures(1, &texture_);
  }

  [[nodiscard]] gltensor::Size size() const { return size_; }
  [[nodiscard]] GLuint texture() const { return texture_; }
  [[nodiscard]] GLuint framebuffer() const { return framebuffer_; }

  /// Stretches `part` of it over a framebuffer of the window's size.
  void show(const gltensor::Rect& part, GLuint target) const {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, target);
    glBlitFramebuffer(part.x, part.y, part.x + part.width, part.y + part.height, 0, 0, kSize.width, kSize.height,
                      GL_COLOR_BUFFER_BIT, GL_LINEAR);
  }

 private:
  gltensor::Size size_;
  GLuint texture_ = 0;
  GLuint framebuffer_ = 0;
};

Surface load_photo(const std::string& path) {
  gltensor::Size size;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(stbi_load(path.c_str(), &size.width, &size.height, nullptr, 4),
                                                         stbi_image_free);
  if (!pixels) throw std::runtime_error(path + " cannot be read as a PNG or JPEG");
  return Surface(size, pixels.get());
}

/// Stands in for a camera: a view that drifts over the upper part of a photo, whose first row is its top one.
void film(const Surface& photo, double seconds, const Surface& frame) {
  const gltensor::Size whole = photo.size();
  const int width = std::min(whole.width, whole.height * kSize.width / kSize.height) * 9 / 10;
  const int height = width * kSize.height / kSize.width;
  const auto drift = [&](int room, double speed) {
    return static_cast<int>(room * (1 + std::sin(seconds * speed)) / 2);
  };
  photo.show({drift(whole.width - width, 1), drift((whole.height - height) / 4, 0.7) + height, width, -height},
             frame.framebuffer());
}

void fill(int left, int top, int right, int bottom, float grey) {
  glScissor(left, kSize.height - bottom, right - left, bottom - top);
  glClearColor(grey, grey, grey, 1);
  glClear(GL_COLOR_BUFFER_BIT);
}

void write_caption(std::string caption) {
  constexpr int kScale = 2;
  constexpr int kMargin = 6;
  std::vector<std::array<std::array<float, 4>, 4>> strokes(500);
  strokes.resize(stb_easy_font_print(0, 0, caption.data(), nullptr, strokes.data(),
                                     static_cast<int>(strokes.size() * sizeof strokes[0])));
  const auto place = [](float position) { return kMargin + static_cast<int>(position) * kScale; };
  glEnable(GL_SCISSOR_TEST);
  fill(0, 0, stb_easy_font_width(caption.data()) * kScale + 2 * kMargin, 9 * kScale + 2 * kMargin, 0);
  for (const auto& corners : strokes)
    fill(place(corners[0][0]), place(corners[0][1]), place(corners[2][0]), place(corners[2][1]), 1);
  glDisable(GL_SCISSOR_TEST);
}

bool wants_to_quit() {
  for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
    if (event.type == SDL_QUIT || (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE)) return true;
  }
  return false;
}

void play(SDL_Window* window, const std::string& model_file, const std::string& photo_file, long frames) {
  const Surface photo = load_photo(photo_file);
  const Surface frame(kSize);
  const Surface result(kSize);
  gltensor::GLContext context = gltensor::GLContext::adopt_current(SDL_GL_GetProcAddress);
  example::BackgroundBlur blur(context, gltensor::Model::load(model_file), kSize, frame.texture(), result.texture());

  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  std::string caption = "starting";
  for (long count = 0; count != frames && !wants_to_quit(); ++count) {
    const Clock::time_point before = Clock::now();
    film(photo, std::chrono::duration<double>(before - start).count(), frame);
    blur.run();
    result.show({0, 0, kSize.width, kSize.height}, 0);
    write_caption(caption);
    SDL_GL_SwapWindow(window);
    const auto tenths = (Clock::now() - before) / std::chrono::microseconds(100);
    caption = std::to_string(tenths / 10) + '.' + std::to_string(tenths % 10) + " ms a frame";
  }
  if (glGetError() != GL_NO_ERROR) throw std::runtime_error("a GL call of the application's has failed");
  std::cout << caption << " on " << context.capabilities().renderer << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3 || argc > 4) {
    std::cerr << "usage: gltensor_window SEGMENTATION.onnx PHOTO [FRAMES]\n";
    return 2;
  }
  try {
    const auto require = [](bool done) {
      if (!done) throw std::runtime_error(SDL_GetError());
    };
    require(SDL_Init(SDL_INIT_VIDEO) == 0);
    const std::shared_ptr<void> sdl(nullptr, [](void* /*nothing*/) { SDL_Quit(); });
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_ES);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 0);
    const std::unique_ptr<SDL_Window, void (*)(SDL_Window*)> window(
        SDL_CreateWindow("gltensor", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, kSize.width, kSize.height,
                         SDL_WINDOW_OPENGL),
        SDL_DestroyWindow);
    require(window != nullptr);
    const std::unique_ptr<void, void (*)(void*)> gl(SDL_GL_CreateContext(window.get()), SDL_GL_DeleteContext);
    require(gl != nullptr);
    play(window.get(), argv[1], argv[2], argc == 4 ? std::stol(argv[3]) : -1);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
