#pragma once

#include <cstdint>
#include <span>

namespace gltensor {

/// An IEEE 754 binary16 number, for storage. Arithmetic on it happens in `float`.
class half {  // NOLINT(readability-identifier-naming): named as the built-in types are
 public:
  half() = default;
  /// Rounds to the nearest half, ties to even. Magnitudes of 65520 and more become infinite.
  explicit half(float value) noexcept;
  /// Exact.
  operator float() const noexcept;  // NOLINT(google-explicit-constructor): widens as float does to double

  [[nodiscard]] static constexpr half from_bits(std::uint16_t bits) noexcept { return {Bits{}, bits}; }
  [[nodiscard]] constexpr std::uint16_t bits() const noexcept { return bits_; }

 private:
  struct Bits {};
  constexpr half(Bits /*tag*/, std::uint16_t bits) noexcept : bits_(bits) {}

  std::uint16_t bits_;
};

/// Converts many values at once, with F16C or NEON where the processor has it.
/// Throws `shape_mismatch` if the spans differ in length.
void convert(std::span<const float> from, std::span<half> to);
void convert(std::span<const half> from, std::span<float> to);

}  // namespace gltensor
