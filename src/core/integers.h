#pragma once

#include <cstdint>

namespace gltensor {

/// Rounds towards minus infinity. `divisor` is positive, here and below.
constexpr std::int64_t floor_div(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}
constexpr std::int64_t floor_mod(std::int64_t value, std::int64_t divisor) {
  return value % divisor + (value % divisor < 0 ? divisor : 0);
}
constexpr std::int64_t ceil_div(std::int64_t value, std::int64_t divisor) { return -floor_div(-value, divisor); }
constexpr std::int64_t round_up(std::int64_t value, std::int64_t step) { return ceil_div(value, step) * step; }

/// The product of some sizes, in a type that holds it.
template <class T = std::int64_t, class Range>
constexpr T product_of(const Range& sizes) {
  T product = 1;
  for (const auto size : sizes) product *= static_cast<T>(size);
  return product;
}

/// The size of a container as the `int` that GL and axis numbers use.
template <class Container>
constexpr int count_of(const Container& container) {
  return static_cast<int>(container.size());
}

}  // namespace gltensor
