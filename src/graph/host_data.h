#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "gltensor/core/host_span.h"
#include "graph/op.h"

namespace gltensor::graph {

/// Row-major elements in host memory.
class HostData {
 public:
  /// Zeros.
  HostData(DataType type, std::size_t size) : type_(type), bytes_(size * size_of(type)) {}
  explicit HostData(HostSpan values);

  [[nodiscard]] DataType type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return bytes_.size() / size_of(type_); }
  [[nodiscard]] const std::vector<std::byte>& bytes() const { return bytes_; }
  template <class T = void>
  [[nodiscard]] const T* data() const {
    return static_cast<const T*>(static_cast<const void*>(bytes_.data()));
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
  std::vector<std::byte> bytes_;
};

using HostPtr = std::shared_ptr<const HostData>;

}  // namespace gltensor::graph
