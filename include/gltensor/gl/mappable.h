#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "gltensor/core/data_type.h"
#include "gltensor/gl/context.h"

namespace gltensor {

namespace gl {
class Mappable;
}

/// GPU memory that the host can map, to read and to write. Move-only; moving or destroying it while mapped is safe.
/// A call in the wrong state throws `invalid_state`, and so does any use by the GPU while it is mapped.
class GLMappable {
 public:
  GLMappable(GLMappable&& other) noexcept;
  GLMappable& operator=(GLMappable&& other) noexcept;
  GLMappable(const GLMappable&) = delete;
  GLMappable& operator=(const GLMappable&) = delete;
  virtual ~GLMappable();

  [[nodiscard]] DataType type() const;
  [[nodiscard]] std::size_t size_in_bytes() const;

  /// Shows the contents as all the work so far leaves them. Unless it is `blocking`, it does not wait for that work.
  void map(bool blocking = true);
  [[nodiscard]] bool is_mapped() const;
  /// Whether `buffer` would not have to wait. It must be mapped, as for `wait`.
  [[nodiscard]] bool ready() const;
  void wait() const;
  /// Null unless it is mapped, and waits if it must. The memory is valid until it is unmapped or its context is gone.
  [[nodiscard]] std::uint8_t* buffer() const;
  /// What was written is on the GPU afterwards.
  void unmap();

  /// Sets every byte to zero. It must not be mapped.
  void clear();

 protected:
  explicit GLMappable(std::shared_ptr<gl::Mappable> mappable);

 private:
  friend struct gl::Access;
  std::shared_ptr<gl::Mappable> mappable_;
};

/// Maps an object for as long as this lives, even if the object is moved or destroyed meanwhile.
/// A failure to unmap can only be logged here; call the object's `unmap` first to have it thrown.
class GLMapGuard {
 public:
  explicit GLMapGuard(GLMappable& object, bool blocking = true);
  GLMapGuard(const GLMapGuard&) = delete;
  GLMapGuard& operator=(const GLMapGuard&) = delete;
  ~GLMapGuard();

  /// As the object's, and null once this mapping has ended.
  [[nodiscard]] std::uint8_t* buffer() const;
  /// All of `buffer`, padding included. Throws `type_mismatch` unless `T` is the object's type.
  template <Element T>
  [[nodiscard]] std::span<T> values() const {
    const std::size_t count = count_as(data_type_of<T>());
    return {reinterpret_cast<T*>(buffer()), count};
  }

 private:
  [[nodiscard]] std::size_t count_as(DataType type) const;

  std::shared_ptr<gl::Mappable> mappable_;
  std::uint64_t turn_;
};

}  // namespace gltensor
