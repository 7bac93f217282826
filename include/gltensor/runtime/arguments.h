// The argument types that let operators take what is natural to write.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "gltensor/runtime/tensor.h"

namespace gltensor {

// NOLINTBEGIN(google-explicit-constructor): converting is what these are for

/// One integer or a list. Where each axis takes a value, one integer stands for them all.
class Ints {
 public:
  Ints() = default;
  template <class T, class = std::enable_if_t<std::is_integral_v<T> && !std::is_same_v<T, bool>>>
  Ints(T value) : values_{static_cast<std::int64_t>(value)} {}
  Ints(std::initializer_list<std::int64_t> values) : values_(values) {}
  Ints(std::vector<std::int64_t> values) : values_(std::move(values)) {}
  Ints(const std::vector<int>& values) : values_(values.begin(), values.end()) {}
  Ints(const Shape& shape) : values_(shape.begin(), shape.end()) {}

  [[nodiscard]] const std::vector<std::int64_t>& values() const noexcept { return values_; }

 private:
  std::vector<std::int64_t> values_;
};

/// A tensor, or a number that takes the type of the tensors beside it.
/// A number that an integer type cannot hold exactly throws `type_mismatch`.
class Operand {
 public:
  using Value = std::variant<Tensor, double, std::int64_t>;

  Operand(Tensor tensor) : value_(std::move(tensor)) {}
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  Operand(T number) : value_(static_cast<std::conditional_t<std::is_integral_v<T>, std::int64_t, double>>(number)) {}

  [[nodiscard]] const Value& value() const noexcept { return value_; }

 private:
  Value value_;
};

// NOLINTEND(google-explicit-constructor)

}  // namespace gltensor
