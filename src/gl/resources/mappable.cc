#include "gl/resources/mappable.h"

#include <algorithm>
#include <cstring>

#include "core/integers.h"
#include "gl/resources/transfer.h"

namespace gltensor::gl {

std::shared_ptr<Mappable> Mappable::make(Device& device, const char* owner, DataType type, std::size_t count,
                                         std::shared_ptr<Texture> texture) {
  const Current current(device);
  auto made = std::make_unique<Mappable>(device, owner, type, count, std::move(texture));
  made->clear();
  return share_on(device, std::move(made));
}

Mappable::Mappable(Device& device, const char* owner, DataType type, std::size_t count,
                   std::shared_ptr<Texture> texture)
    : owner_(owner),
      type_(type),
      count_(count),
      buffer_(device, GL_PIXEL_UNPACK_BUFFER, GL_DYNAMIC_COPY,
              round_up(static_cast<std::int64_t>(count * size_of(type)), kWordTexelBytes), nullptr),
      texture_(std::move(texture)) {}

const Buffer& Mappable::for_gpu(const Device& user) const {
  if (&user != &device()) fail(ErrorCode::wrong_context, "the {} belongs to another context", owner_);
  if (turn() != 0) fail(ErrorCode::invalid_state, "the {} is mapped; unmap it before the GPU uses it", owner_);
  return buffer_;
}

void Mappable::require_mapped(const char* call) const {
  if (turn() == 0) fail(ErrorCode::invalid_state, "{}: the {} is not mapped", call, owner_);
}

void Mappable::map(bool blocking) {
  if (turn() != 0) fail(ErrorCode::invalid_state, "map: the {} is mapped already", owner_);
  fence_.emplace(device());
  try {
    ++turns_;
    if (blocking) wait();
  } catch (const Error&) {
    fence_.reset();
    throw;
  }
  if (texture_) texture_->table()->mapped = true;
}

bool Mappable::ready() const {
  require_mapped("ready");
  return mapping_ || fence_->ready();
}

void Mappable::wait() {
  require_mapped("wait");
  if (mapping_) return;
  fence_->wait();
  mapping_.emplace(buffer_, buffer_.size(), GL_MAP_READ_BIT | GL_MAP_WRITE_BIT);
  fence_.reset();
}

void Mappable::unmap() {
  require_mapped("unmap");
  // First, so that if it fails the entries are still mapped, and the call can be made again.
  if (mapping_) update_texture(mapping_->data());
  if (texture_) texture_->table()->mapped = false;
  fence_.reset();
  const auto end = [](std::optional<Mapping>* mapping) { mapping->reset(); };
  const std::unique_ptr<std::optional<Mapping>, decltype(end)> ending(&mapping_, end);
  if (mapping_) mapping_->unmap();
}

void Mappable::clear() {
  Mapping mapping(for_gpu(device()), buffer_.size(), GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
  std::memset(mapping.data(), 0, buffer_.size());
  mapping.unmap();
  if (texture_) texture_->clear({});
  needs_shifting = false;
}

void Mappable::update_texture(const void* entries) const {
  if (!texture_) return;
  upload(*texture_, texture_->extent(), [&](const TexelView& view) {
    std::memset(view.data, 0, texture_->bytes());
    if (type_ == DataType::int16) {
      std::copy_n(static_cast<const std::int16_t*>(entries), count_, static_cast<std::int32_t*>(view.data));
    } else {
      std::memcpy(view.data, entries, count_ * size_of(type_));
    }
  });
}

}  // namespace gltensor::gl
