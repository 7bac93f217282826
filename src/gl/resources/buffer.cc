#include "gl/resources/buffer.h"

#include <utility>

namespace gltensor::gl {
namespace {

constexpr std::size_t kMostIdleBuffers = 16;
constexpr std::size_t kMostIdleBytes = std::size_t{256} << 20;

}  // namespace

Buffer::Buffer(Device& device, GLenum target, GLenum usage, std::size_t size, const void* data)
    : device_(&device), handle_(device, ObjectType::buffer), target_(target), usage_(usage), size_(size) {
  replace(data);
  device.check(text("making a buffer of {} bytes", size));
  handle_.set_bytes(size);
}

Buffer Buffer::uniforms(Device& device, std::size_t size, const void* data) {
  return {device, GL_UNIFORM_BUFFER, GL_STATIC_DRAW, size, data};
}

void Buffer::replace(const void* data) const {
  bind();
  device_->gl().BufferData(target_, static_cast<GLsizeiptr>(size_), data, usage_);
  if (data) device_->stats().bytes_uploaded += size_;
}

Mapping::Mapping(const Buffer& buffer, std::size_t size, GLbitfield access)
    : buffer_(buffer), writes_((access & GL_MAP_WRITE_BIT) != 0) {
  buffer.bind();
  if (const Api& gl = buffer.device().gl(); gl.is_webgl()) {
    copy_.resize(size);
    data_ = copy_.data();
    if ((access & GL_MAP_READ_BIT) != 0) gl.read_buffer(buffer.target(), size, data_);
    buffer.device().check("reading a buffer");
    return;
  }
  data_ = buffer.device().gl().MapBufferRange(buffer.target(), 0, static_cast<GLsizeiptr>(size), access);
  if (data_) return;
  buffer.device().check_after_wait(text("mapping a buffer of {} bytes", size));
  fail(ErrorCode::driver_error, "the driver refused to map a buffer of {} bytes, and gave no reason", size);
}

Mapping::~Mapping() {
  // A closed context has deleted its buffers, and so unmapped them.
  if (data_ && !buffer_.device().is_closing()) release();
}

void Mapping::unmap() {
  if (release()) return;
  buffer_.device().check_after_wait("unmapping a buffer");
  fail(ErrorCode::driver_error, "the driver lost the contents of a mapped buffer");
}

bool Mapping::release() noexcept {
  data_ = nullptr;
  buffer_.bind();  // a callback may have run other transfers meanwhile
  const Api& gl = buffer_.device().gl();
  if (!gl.is_webgl()) return gl.UnmapBuffer(buffer_.target());
  if (writes_) gl.BufferSubData(buffer_.target(), 0, std::ssize(copy_), copy_.data());
  return true;
}

PixelBuffers::Lease PixelBuffers::lease(GLenum target, std::size_t size) {
  // The longest idle, since the GPU is least likely still to be using it; and not so large that mapping it costs more.
  auto chosen = idle_.end();
  for (auto candidate = idle_.begin(); candidate != idle_.end(); ++candidate) {
    const Buffer& buffer = (*candidate)->buffer;
    if (buffer.target() == target && buffer.size() >= size && buffer.size() / 2 <= size) chosen = candidate;
  }
  std::shared_ptr<PixelBuffer> taken;
  if (chosen != idle_.end()) {
    taken = std::move(*chosen);
    idle_.erase(chosen);
    // Or else Chromium complains on the page's console of each read after the first.
    if (target == GL_PIXEL_PACK_BUFFER && device_.gl().is_webgl()) taken->buffer.replace(nullptr);
  } else {
    const GLenum usage = target == GL_PIXEL_PACK_BUFFER ? GL_STREAM_READ : GL_STREAM_DRAW;
    taken = std::make_shared<PixelBuffer>(PixelBuffer{Buffer(device_, target, usage, size, nullptr)});
  }
  return {taken.get(), [taken](PixelBuffer* leased) {
            leased->buffer.device().defer([taken](Device& device) { device.service<PixelBuffers>().take_back(taken); });
          }};
}

void PixelBuffers::take_back(std::shared_ptr<PixelBuffer> buffer) {
  idle_.push_front(std::move(buffer));
  while (idle_.size() > kMostIdleBuffers || idle_bytes() > kMostIdleBytes) {
    const auto oldest = std::move(idle_.back());
    idle_.pop_back();
  }
}

std::size_t PixelBuffers::idle_bytes() const {
  std::size_t bytes = 0;
  for (const auto& idle : idle_) bytes += idle->buffer.size();
  return bytes;
}

void PixelBuffers::release() { std::exchange(idle_, {}); }

}  // namespace gltensor::gl
