// An application that owns its window, its context and its textures, and lets gltensor blur each frame's background.
#include <GLES3/gl3.h>
#include <SDL.h>
#include <stb_easy_font.h>

#include <array>
#include <chrono>
#include <iostream>
#include <memory>

#include "background_blur.h"
#include "stand_ins.h"

namespace {

using namespace example;

constexpr Size kSize{640, 360};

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
  Camera camera(photo_file, kSize);
  const Surface luma(kSize, 1);
  const Surface chroma({kSize.width / 2, kSize.height / 2}, 2);
  const Surface result(kSize, 4);

  GLContext context = GLContext::adopt_current(SDL_GL_GetProcAddress);
  BackgroundBlur effect(context, Model::load(model_file), kSize, luma.texture(), chroma.texture(), result.texture());

  using Clock = std::chrono::steady_clock;
  std::string caption = "starting";
  for (long count = 0; count != frames && !wants_to_quit(); ++count) {
    const Clock::time_point before = Clock::now();
    const Camera::Frame& frame = camera.next();
    luma.upload(frame.luma);
    chroma.upload(frame.chroma);
    effect.run();

    // A camera's first row is its top one, and a window's is its bottom one.
    glBindFramebuffer(GL_READ_FRAMEBUFFER, result.framebuffer());
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, kSize.width, kSize.height, 0, kSize.height, kSize.width, 0, GL_COLOR_BUFFER_BIT,
                      GL_NEAREST);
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
    std::cerr << "usage: gltensor_window selfie.tflite PHOTO [FRAMES]\n";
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
