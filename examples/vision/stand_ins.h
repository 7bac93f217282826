// What an application would have of its own: a camera, a screen, and a frame counter. None of it is part of gltensor.
#pragma once

#include <gltensor/gltensor.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace example {

using Bytes = std::vector<std::uint8_t>;

/// Films a photo, with a view that sways over its upper part. Rows run from the top.
class Camera {
 public:
  struct Frame {
    Bytes rgba;
    Bytes luma;  ///< These two are the planes of NV12.
    Bytes chroma;
  };

  /// The sides must be even. Throws if the file is no PNG or JPEG.
  Camera(const std::string& photo_file, gltensor::Size size);
  const Frame& next() { return frames_[count_++ % frames_.size()]; }

 private:
  std::vector<Frame> frames_;
  std::size_t count_ = 0;
};

/// Makes an OpenGL ES 3.0 context with no window current, for as long as the result lives.
std::shared_ptr<void> open_headless_gl();

/// A texture of the application's, with a framebuffer around it. `channels` is 1, 2 or 4.
class Surface {
 public:
  Surface(gltensor::Size size, int channels);
  Surface(const Surface&) = delete;
  Surface& operator=(const Surface&) = delete;
  ~Surface();

  [[nodiscard]] unsigned texture() const { return texture_; }
  [[nodiscard]] unsigned framebuffer() const { return framebuffer_; }
  void upload(const Bytes& pixels) const;
  /// Of one with four channels, as a PNG.
  void save(const std::string& file) const;

 private:
  gltensor::Size size_;
  unsigned format_;
  unsigned texture_ = 0;
  unsigned framebuffer_ = 0;
};

/// Calls `deliver` and `process` for so many frames, waiting for the GPU after each. It prints what the frames after
/// the first have cost.
void run_frames(gltensor::GLContext& context, int count, const std::function<void()>& deliver,
                const std::function<void()>& process);

}  // namespace example
