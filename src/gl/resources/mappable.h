#pragma once

#include <memory>
#include <optional>

#include "gl/resources/buffer.h"
#include "gl/resources/fence.h"
#include "gl/resources/texture.h"

namespace gltensor::gl {

/// What stands behind a `GLMappable`: a buffer of whole 16-byte texels, and the state of its mapping.
/// It needs the context current, apart from the accessors.
class Mappable {
 public:
  /// `owner` names the public class, and is a string literal. A table's `texture` gets the contents at each change.
  static std::shared_ptr<Mappable> make(Device& device, const char* owner, DataType type, std::size_t count,
                                        std::shared_ptr<Texture> texture = nullptr);
  Mappable(Device& device, const char* owner, DataType type, std::size_t count, std::shared_ptr<Texture> texture);

  [[nodiscard]] Device& device() const { return buffer_.device(); }
  [[nodiscard]] DataType type() const { return type_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] GLuint name() const { return buffer_.name(); }
  /// Which mapping this is, counted from 1, or 0 if it is not mapped.
  [[nodiscard]] std::uint64_t turn() const { return fence_ || mapping_ ? turns_ : 0; }
  /// Null unless it is mapped and has been waited for.
  [[nodiscard]] std::uint8_t* data() const { return mapping_ ? static_cast<std::uint8_t*>(mapping_->data()) : nullptr; }

  /// Throws if it is mapped, or belongs to another device.
  [[nodiscard]] const Buffer& for_gpu(const Device& user) const;

  void map(bool blocking);
  [[nodiscard]] bool ready() const;
  void wait();
  void unmap();
  void clear();

  bool needs_shifting = false;

 private:
  void require_mapped(const char* call) const;
  void update_texture(const void* entries) const;

  const char* owner_;
  DataType type_;
  std::size_t count_;
  Buffer buffer_;
  std::shared_ptr<Texture> texture_;
  std::optional<Fence> fence_;
  std::optional<Mapping> mapping_;
  std::uint64_t turns_ = 0;
};

}  // namespace gltensor::gl
