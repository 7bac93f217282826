#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>

#include "gltensor/core/data_type.h"

namespace gltensor {

/// Typed elements in the caller's memory, which it does not own. A vector, an array or a span converts to it.
class HostSpan {
 public:
  HostSpan() = default;
  HostSpan(const void* data, std::size_t size, DataType type) noexcept : data_(data), size_(size), type_(type) {}

  template <class Range, class T = std::remove_cvref_t<decltype(*std::data(std::declval<const Range&>()))>,
            class = std::enable_if_t<Element<T>>>
  HostSpan(const Range& range) noexcept  // NOLINT(google-explicit-constructor): a view, as std::span is
      : HostSpan(std::data(range), std::size(range), data_type_of<T>()) {}

  [[nodiscard]] const void* data() const noexcept { return data_; }
  /// The number of elements.
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] DataType type() const noexcept { return type_; }

 private:
  const void* data_ = nullptr;
  std::size_t size_ = 0;
  DataType type_ = DataType::float32;
};

}  // namespace gltensor
