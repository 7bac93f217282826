#pragma once

#include <bit>
#include <cstdint>

namespace gltensor {

/// A value of any kind: an integer, 0 or 1, or the bits of a float.
using Scalar = std::int64_t;

constexpr Scalar from_float(float value) { return std::bit_cast<std::uint32_t>(value); }
constexpr float as_float(Scalar value) { return std::bit_cast<float>(static_cast<std::uint32_t>(value)); }

}  // namespace gltensor
