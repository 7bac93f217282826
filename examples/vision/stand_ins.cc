#include "stand_ins.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <numbers>
#include <stdexcept>

namespace example {
namespace {

using gltensor::Size;

/// `view` is the left and top of what is filmed, and the photo's pixels for each of the frame's.
Bytes film(const stbi_uc* photo, Size whole, Size size, const std::array<double, 3>& view) {
  Bytes rgba;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const double column = std::clamp(view[0] + (x + 0.5) * view[2] - 0.5, 0.0, whole.width - 1.0);
      const double row = std::clamp(view[1] + (y + 0.5) * view[2] - 0.5, 0.0, whole.height - 1.0);
      for (int channel = 0; channel < 3; ++channel) {
        const auto at = [&](double r, double c) -> double {
          return photo[(std::lround(r) * whole.width + std::lround(c)) * 4 + channel];
        };
        const auto across = [&](double r) {
          return std::lerp(at(r, std::floor(column)), at(r, std::ceil(column)), column - std::floor(column));
        };
        rgba.push_back(std::lround(std::lerp(across(std::floor(row)), across(std::ceil(row)), row - std::floor(row))));
      }
      rgba.push_back(UINT8_MAX);
    }
  }
  return rgba;
}

/// By BT.601, in its limited range.
void add_nv12(Camera::Frame& frame, Size size) {
  for (std::size_t i = 0; i < frame.rgba.size() / 4; ++i) {
    const std::uint8_t* rgb = &frame.rgba[i * 4];
    const double grey = 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2];
    frame.luma.push_back(std::lround(16 + grey * 219 / 255));
    if (i % 2 != 0 || i / size.width % 2 != 0) continue;
    frame.chroma.push_back(std::lround(128 + (rgb[2] - grey) / 1.772 * 224 / 255));
    frame.chroma.push_back(std::lround(128 + (rgb[0] - grey) / 1.402 * 224 / 255));
  }
}

EGLDisplay first_display_that_works() {
  std::array<EGLDeviceEXT, 8> devices{};
  EGLint count = 0;
  const auto list = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  if (list) list(devices.size(), devices.data(), &count);
  for (int i = 0; i < count; ++i) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr);
    if (eglInitialize(display, nullptr, nullptr)) return display;
  }
  throw std::runtime_error("EGL has no device that works");
}

double milliseconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  glFinish();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double median_after_first(std::vector<double> times) {
  std::sort(times.begin() + 1, times.end());
  return times[(times.size() + 1) / 2];
}

}  // namespace

Camera::Camera(const std::string& photo_file, Size size) {
  constexpr int kFrames = 8;
  Size whole;
  const std::unique_ptr<stbi_uc, void (*)(void*)> photo(
      stbi_load(photo_file.c_str(), &whole.width, &whole.height, nullptr, 4), stbi_image_free);
  if (!photo) throw std::runtime_error(photo_file + " cannot be read as a PNG or JPEG");
  const double scale = 0.97 * std::min(1.0 * whole.width / size.width, 1.0 * whole.height / size.height);
  for (int i = 0; i < kFrames; ++i) {
    const double sway = (1 + std::sin(2 * std::numbers::pi * i / kFrames)) / 2;
    frames_.push_back({film(photo.get(), whole, size, {sway * (whole.width - size.width * scale), 0, scale}), {}, {}});
    add_nv12(frames_.back(), size);
  }
}

std::shared_ptr<void> open_headless_gl() {
  EGLDisplay display = first_display_that_works();
  const std::array<EGLint, 3> version{EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
  EGLContext made = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version.data());
  if (!made || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, made))
    throw std::runtime_error("EGL gives no OpenGL ES 3.0 context");
  return {made, [display](EGLContext context) {
            eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
            eglDestroyContext(display, context);
          }};
}

Surface::Surface(Size size, int channels)
    : size_(size),
      format_(channels == 1   ? GL_RED
              : channels == 2 ? GL_RG
                              : GL_RGBA) {
  glGenTextures(1, &texture_);
  glBindTexture(GL_TEXTURE_2D, texture_);
  glTexStorage2D(GL_TEXTURE_2D, 1, channels == 1 ? GL_R8 : channels == 2 ? GL_RG8 : GL_RGBA8, size.width, size.height);
  glGenFramebuffers(1, &framebuffer_);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_);
  glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture_, 0);
}

Surface::~Surface() {
  glDeleteFramebuffers(1, &framebuffer_);
  glDeleteTextures(1, &texture_);
}

void Surface::upload(const Bytes& pixels) const {
  glBindTexture(GL_TEXTURE_2D, texture_);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size_.width, size_.height, format_, GL_UNSIGNED_BYTE, pixels.data());
}

void Surface::save(const std::string& file) const {
  Bytes pixels(std::size_t{4} * size_.width * size_.height);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  glReadPixels(0, 0, size_.width, size_.height, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
  if (stbi_write_png(file.c_str(), size_.width, size_.height, 4, pixels.data(), 0) == 0)
    throw std::runtime_error(file + " cannot be written");
  std::cout << "wrote " << file << '\n';
}

void run_frames(gltensor::GLContext& context, int count, const std::function<void()>& deliver,
                const std::function<void()>& process) {
  if (count < 2) throw std::runtime_error("it takes two frames at least");
  std::vector<double> deliveries;
  std::vector<double> times;
  gltensor::ContextStats first;
  while (std::ssize(times) < count) {
    deliveries.push_back(milliseconds_of(deliver));
    times.push_back(milliseconds_of(process));
    if (times.size() == 1) first = context.stats();
  }
  const gltensor::ContextStats last = context.stats();
  std::cout << std::setprecision(3) << median_after_first(times) << " ms a frame on " << context.capabilities().renderer
            << ", and " << median_after_first(deliveries) << " to upload it\n"
            << "after the first, " << count - 1 << " frames had " << last.programs_compiled - first.programs_compiled
            << " compiles, " << last.objects_created - first.objects_created << " new GL objects and "
            << last.readbacks - first.readbacks << " readbacks\n";
}

}  // namespace example
