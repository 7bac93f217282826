#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "core/scalar.h"
#include "gltensor/core/host_span.h"

namespace gltensor {

/// Calls `visit` with a value of the type that holds one element.
template <class Visit>
void with_element(DataType type, const Visit& visit) {
  switch (type) {
    case DataType::float32: return visit(float{});
    case DataType::float16: return visit(half{});
    case DataType::int32: return visit(std::int32_t{});
    case DataType::int64: return visit(std::int64_t{});
    case DataType::int16: return visit(std::int16_t{});
    case DataType::int8: return visit(std::int8_t{});
    case DataType::uint8:
    case DataType::boolean: return visit(std::uint8_t{});
  }
}

/// As `std::count_if`, in runs of a fixed length, which compilers make vector code of even at -O2.
template <class T, class Test>
std::size_t count_in(std::span<const T> values, const Test& test) {
  constexpr std::size_t kRun = 64;
  std::size_t count = 0;
  for (; values.size() >= kRun; values = values.subspan(kRun)) {
    std::uint32_t found = 0;
    for (std::size_t i = 0; i < kRun; ++i) found += test(values[i]) ? 1 : 0;
    count += found;
  }
  for (const T& value : values) count += test(value) ? 1 : 0;
  return count;
}

/// Row-major elements in host memory.
class HostData {
 public:
  /// Zeros.
  HostData(DataType type, std::size_t size) : type_(type), bytes_(size * size_of(type)) {}
  explicit HostData(HostSpan values);
  HostData(const HostData& other) : HostData(other.span()) {}
  HostData(HostData&& other) noexcept = default;
  HostData& operator=(HostData other) noexcept;
  ~HostData() = default;

  /// With no copy where that can be. They may only be read, and `values` must stay as they are until `end_loan`.
  static HostData borrowing(HostSpan values);
  void end_loan() noexcept;

  [[nodiscard]] DataType type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return bytes().size() / size_of(type_); }
  [[nodiscard]] std::string_view bytes() const {
    return lent_.empty() ? std::string_view(bytes_.data(), bytes_.size()) : lent_;
  }
  [[nodiscard]] HostSpan span() const { return {data(), size(), type_}; }
  template <class T = void>
  [[nodiscard]] const T* data() const {
    return static_cast<const T*>(static_cast<const void*>(bytes().data()));
  }
  template <class T = void>
  [[nodiscard]] T* data() {
    return static_cast<T*>(static_cast<void*>(bytes_.data()));
  }

  [[nodiscard]] Scalar get(std::size_t index) const;
  [[nodiscard]] double number(std::size_t index) const {
    return is_floating(type_) ? as_float(get(index)) : static_cast<double>(get(index));
  }
  void set(std::size_t index, Scalar value) { set(index, {&value, 1}); }
  /// Replaces each index with its element.
  void look_up(std::span<Scalar> indices) const;
  void set(std::size_t first, std::span<const Scalar> values);
  /// The same values in another type of their kind. Integers wrap.
  [[nodiscard]] HostData converted(DataType type) const;

 private:
  DataType type_;
  std::vector<char> bytes_;
  std::string_view lent_;
};

}  // namespace gltensor
