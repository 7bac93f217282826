#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <vector>

#include "gl/device/device.h"

namespace gltensor::gl {

/// A GL buffer that is used at one binding point. It needs the context current, apart from destruction.
class Buffer {
 public:
  /// `data` may be null.
  Buffer(Device& device, GLenum target, GLenum usage, std::size_t size, const void* data);
  /// A uniform buffer that never changes.
  static Buffer uniforms(Device& device, std::size_t size, const void* data);

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] GLuint name() const { return handle_.name(); }
  [[nodiscard]] GLenum target() const { return target_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  void bind() const { device_->gl().BindBuffer(target_, name()); }
  /// Gives the buffer new memory, so that draws which still read the old contents need not be waited for.
  void replace(const void* data) const;

 private:
  Device* device_;  // which the handle keeps alive
  Handle handle_;
  GLenum target_;
  GLenum usage_;
  std::size_t size_;
};

/// The start of a buffer, mapped for as long as this lives. WebGL maps nothing, so there it is a copy.
class Mapping {
 public:
  Mapping(const Buffer& buffer, std::size_t size, GLbitfield access);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  [[nodiscard]] void* data() const { return data_; }
  /// Leaves the buffer bound. Throws if the driver lost the contents meanwhile.
  void unmap();

 private:
  bool release() noexcept;

  const Buffer& buffer_;
  void* data_;
  std::vector<std::byte> copy_;
  bool writes_;
};

/// A buffer for one transfer, with host memory for texels that have to be converted on the way.
struct PixelBuffer {
  Buffer buffer;
  std::vector<std::byte> scratch{};
};

/// Pixel buffers between transfers, in a bounded number.
class PixelBuffers {
 public:
  /// Goes back to the pool when dropped.
  using Lease = std::shared_ptr<PixelBuffer>;

  explicit PixelBuffers(Device& device) : device_(device) {}

  Lease lease(GLenum target, std::size_t size);
  [[nodiscard]] std::size_t idle_bytes() const;
  void release();

 private:
  void take_back(std::shared_ptr<PixelBuffer> buffer);

  Device& device_;
  std::list<std::shared_ptr<PixelBuffer>> idle_;  // the latest first
};

}  // namespace gltensor::gl
