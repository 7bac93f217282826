#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "gltensor/core/half.h"

namespace gltensor {

/// The type of an element. `boolean` takes one byte on the host.
enum class DataType { float32, float16, int32, int64, int8, uint8, boolean, int16 };

/// Bytes that one element takes on the host.
[[nodiscard]] std::size_t size_of(DataType type) noexcept;
[[nodiscard]] std::string_view to_string(DataType type) noexcept;
[[nodiscard]] constexpr bool is_floating(DataType type) noexcept {
  return type == DataType::float32 || type == DataType::float16;
}

/// A C++ type that has a `DataType`.
template <class T>
concept Element = std::is_same_v<T, float> || std::is_same_v<T, half> || std::is_same_v<T, std::int32_t> ||
    std::is_same_v<T, std::int64_t> || std::is_same_v<T, std::int8_t> || std::is_same_v<T, std::uint8_t> ||
    std::is_same_v<T, std::int16_t> || std::is_same_v<T, bool>;

template <Element T>
[[nodiscard]] constexpr DataType data_type_of() noexcept {
  if (std::is_same_v<T, float>) return DataType::float32;
  if (std::is_same_v<T, half>) return DataType::float16;
  if (std::is_same_v<T, std::int32_t>) return DataType::int32;
  if (std::is_same_v<T, std::int64_t>) return DataType::int64;
  if (std::is_same_v<T, std::int16_t>) return DataType::int16;
  if (std::is_same_v<T, std::int8_t>) return DataType::int8;
  if (std::is_same_v<T, std::uint8_t>) return DataType::uint8;
  return DataType::boolean;
}

}  // namespace gltensor
