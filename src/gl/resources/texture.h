#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "gl/device/device.h"
#include "gl/resources/formats.h"
#include "gltensor/gl/texture.h"

namespace gltensor::gl {

struct Sampling {
  TextureFilter filter = TextureFilter::nearest;
  TextureWrap wrap = TextureWrap::clamp;

  bool operator==(const Sampling&) const = default;
};

/// What the texture of a lookup table holds.
struct Table {
  int count = 0;
  int offset = 0;
  bool mapped = false;
};

/// Texels that the host has: in a texture of this name, or else in an EGLImage.
struct Foreign {
  GLuint name = 0;
  std::optional<void*> image{};
  bool is_external = false;
  std::shared_ptr<void> held{};  ///< For as long as the texture lives.
};

/// A GL texture, ours or the host's. Every call needs the context current, apart from the accessors and destruction.
class Texture {
 public:
  /// Allocates, with undefined contents.
  Texture(Device& device, GLTexture::Type type, Extent extent, Sampling sampling = {}, int row_padding = 0);
  /// Borrows.
  Texture(Device& device, const Foreign& foreign, GLTexture::Type type, Extent extent, Sampling sampling,
          int row_padding);
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture();

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] const Storage& storage() const { return storage_; }
  [[nodiscard]] GLuint name() const { return name_; }
  [[nodiscard]] GLenum target() const {
    return is_external_ ? GL_TEXTURE_EXTERNAL_OES : is_array() ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D;
  }
  [[nodiscard]] bool is_external() const { return is_external_; }
  [[nodiscard]] bool is_array() const { return extent_.layers > 1; }
  [[nodiscard]] const Extent& extent() const { return extent_; }
  [[nodiscard]] const Sampling& sampling() const { return sampling_; }
  void set_sampling(const Sampling& sampling);
  [[nodiscard]] int row_padding() const { return row_padding_; }
  [[nodiscard]] std::size_t bytes() const { return extent_.texels() * storage_.texel_bytes(); }
  [[nodiscard]] bool renderable() const {
    return !is_external_ && is_renderable(storage_.type, device_->capabilities());
  }
  /// A borrowed texture's internal format, if it is known not to be the storage's. Only shaders see it as the storage.
  [[nodiscard]] const std::optional<GLenum>& other_format() const { return other_format_; }
  /// From a camera's frame to the texture's coordinates, as the two rows of a 2x3 matrix.
  using Transform = std::array<float, 6>;
  [[nodiscard]] const std::optional<Transform>& transform() const { return transform_; }
  void set_transform(const Transform& transform) { transform_ = transform; }
  /// Whether the driver cannot filter and wrap this texture as asked, so that the shader has to.
  [[nodiscard]] bool emulates_sampling() const { return native_sampling() != sampling_; }

  [[nodiscard]] const std::optional<Table>& table() const { return table_; }
  [[nodiscard]] std::optional<Table>& table() { return table_; }
  [[nodiscard]] bool is_mapped() const { return table_ && table_->mapped; }

  /// Counts gltensor's writes, so that a tensor which reads this texture later can tell that it has changed.
  [[nodiscard]] std::uint64_t version() const { return version_; }
  void note_write() { ++version_; }

  /// Notes that the host has its name, and so may change its parameters.
  void expose() { is_exposed_ = !is_external_; }
  /// Before it is read or drawn to, and before any other texture is bound for that.
  void take_over() const {
    if (is_exposed_) device_->take_over(name_);
  }
  /// Binds with a sampler object, which overrides a borrowed texture's parameters without changing them.
  void bind(int unit) const;
  /// The same for a draw, which does not care which unit is the active one.
  void bind_for_draw(int unit) const { device_->bind_texture(unit, target(), name_, sampler_, is_external_); }
  void clear(const std::array<float, 4>& value);

 private:
  void check_size() const;
  void attach_image(void* image);
  void check_borrowed();
  [[nodiscard]] Sampling native_sampling() const;

  std::shared_ptr<Device> device_;
  const Storage& storage_;
  Extent extent_;
  Sampling sampling_;
  int row_padding_;
  std::shared_ptr<void> held_;
  Handle owned_;
  GLuint name_ = 0;
  GLuint sampler_ = 0;
  std::uint64_t version_ = 0;
  std::optional<Table> table_;
  std::optional<GLenum> other_format_;
  std::optional<Transform> transform_;
  bool is_external_ = false;
  bool is_exposed_ = false;
};

}  // namespace gltensor::gl
