#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

namespace gltensor {

/// The sizes of a row-major tensor, outermost first. `Shape{}` is a scalar.
class Shape {
 public:
  static constexpr int kMaxRank = 8;
  /// Shaders address elements with 32-bit integers, and need headroom for padding.
  static constexpr std::int64_t kMaxElements = std::int64_t{1} << 30;

  Shape() = default;
  /// Throws `invalid_argument` for a negative size, and `limit_exceeded` past `kMaxRank` or `kMaxElements`.
  explicit Shape(std::span<const std::int64_t> sizes);
  Shape(std::initializer_list<std::int64_t> sizes) : Shape(std::span(sizes.begin(), sizes.size())) {}

  [[nodiscard]] int rank() const noexcept { return rank_; }
  /// The size of an axis; a negative one counts from the end. Throws `invalid_argument` if there is no such axis.
  [[nodiscard]] std::int64_t operator[](int axis) const;
  [[nodiscard]] std::int64_t elements() const noexcept;

  [[nodiscard]] const std::int64_t* begin() const noexcept { return sizes_.data(); }
  [[nodiscard]] const std::int64_t* end() const noexcept { return sizes_.data() + rank_; }

  bool operator==(const Shape&) const = default;

 private:
  std::array<std::int64_t, kMaxRank> sizes_{};
  int rank_ = 0;
};

/// As "[1, 3, 224, 224]".
[[nodiscard]] std::string to_string(const Shape& shape);

}  // namespace gltensor
