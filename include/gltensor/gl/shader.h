#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "gltensor/gl/context.h"
#include "gltensor/gl/texture.h"

namespace gltensor {

namespace gl {
class Filter;
}

/// The value of each `$(TAG)` in a shader.
using Tags = std::map<std::string, std::string, std::less<>>;

/// A texture for the input of this name. An element of an array is named as "frames[1]".
struct FilterInput {
  std::string name;
  std::reference_wrapper<const GLTexture> texture;
};

/// The scalar types of GLSL.
template <class T>
concept UniformScalar =
    std::is_same_v<T, float> || std::is_same_v<T, int> || std::is_same_v<T, unsigned> || std::is_same_v<T, bool>;

namespace detail {
/// What the host's values are; `other` is a struct.
enum class ValueKind { floating, integer, unsigned_integer, boolean, halves, other };

template <class T>
constexpr ValueKind value_kind() {
  if (std::is_same_v<T, float>) return ValueKind::floating;
  if (std::is_same_v<T, bool>) return ValueKind::boolean;
  if (std::is_same_v<T, half>) return ValueKind::halves;
  if (std::is_integral_v<T>) return std::is_signed_v<T> ? ValueKind::integer : ValueKind::unsigned_integer;
  return ValueKind::other;
}
}  // namespace detail

/// What a `GLFilter` and a `GLComputeKernel` share: a user's shader with its uniforms.
/// Move-only. Misuse throws before anything runs, and leaves the shader and its arguments as they were.
class GLShader {
 public:
  GLShader(GLShader&& other) noexcept;
  GLShader& operator=(GLShader&& other) noexcept;
  GLShader(const GLShader&) = delete;
  GLShader& operator=(const GLShader&) = delete;
  virtual ~GLShader();

  [[nodiscard]] const std::string& name() const;

  /// Sets a uniform for all later runs; it is zero until then. A vector, a matrix (by columns) or an array takes all
  /// its components in one list, and "name[2]" sets one element.
  /// Throws `unknown_name`, `type_mismatch` or `shape_mismatch`.
  template <UniformScalar T>
  void set_uniform(std::string_view name, T value) {
    set_values(name, detail::value_kind<T>(), &value, 1);
  }
  template <UniformScalar T>
  void set_uniform(std::string_view name, std::initializer_list<T> values) {
    set_values(name, detail::value_kind<T>(), values.begin(), values.size());
  }
  template <class Range, UniformScalar T = std::remove_cvref_t<decltype(*std::data(std::declval<const Range&>()))>>
  void set_uniform(std::string_view name, const Range& values) {
    set_values(name, detail::value_kind<T>(), std::data(values), std::size(values));
  }

  /// Calls `fill` now, with the bytes of a uniform block as they were last left (zero at first). `T` is a float, an
  /// integer, `half` (two in each `uint` of the block) or a struct laid out as the block is. The block is sent at the
  /// next run, and only if it changed. If `fill` throws, it keeps its old contents.
  /// Throws `unknown_name`, `type_mismatch`, or `shape_mismatch` if whole `T`s do not make up the block.
  template <class T>
  void attach_uniform_buffer(std::string_view name, const std::function<void(std::span<T>)>& fill) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= alignof(std::max_align_t));
    static_assert(!std::is_same_v<T, double> && !std::is_same_v<T, bool>, "GLSL ES has no such storage");
    fill_block(name, detail::value_kind<T>(), sizeof(T), [&](std::span<std::byte> bytes) {
      fill({reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)});
    });
  }

 protected:
  explicit GLShader(std::shared_ptr<gl::Filter> filter);

 private:
  friend struct gl::Access;
  void set_values(std::string_view name, detail::ValueKind kind, const void* values, std::size_t count);
  void fill_block(std::string_view name, detail::ValueKind kind, std::size_t element_size,
                  const std::function<void(std::span<std::byte>)>& fill);

  std::shared_ptr<gl::Filter> filter_;
};

}  // namespace gltensor
