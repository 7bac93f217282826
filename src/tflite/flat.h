// FlatBuffers, read by field number. Each part is verified as it is reached, and a fault throws `bad_file`.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/limits.h"

namespace gltensor::tflite {

/// A table, which may be absent and then has the default of every field. It lives no longer than its `FlatFile`.
class Table {
 public:
  struct Source;

  Table() = default;
  Table(Source& source, const std::uint8_t* data);

  explicit operator bool() const { return data_ != nullptr; }

  template <class T>
  [[nodiscard]] T scalar(int field, T fallback = {}) const {
    if (const std::uint8_t* found = address_of(field, sizeof(T))) std::memcpy(&fallback, found, sizeof(T));
    return fallback;
  }
  /// A vector of `Stored`.
  template <class Stored, class T = std::int64_t>
  [[nodiscard]] std::vector<T> list(int field) const {
    const std::string_view packed = counted(field, sizeof(Stored));
    std::vector<Stored> values(packed.size() / sizeof(Stored));
    if (!values.empty()) std::memcpy(values.data(), packed.data(), packed.size());
    return {values.begin(), values.end()};
  }
  /// A string, or a vector of elements of that size.
  [[nodiscard]] std::string_view bytes(int field, std::size_t element = 1) const;
  [[nodiscard]] std::string name(int field) const { return std::string(counted(field, 1)); }
  [[nodiscard]] Table table(int field) const;
  [[nodiscard]] std::vector<Table> tables(int field) const;

 private:
  [[nodiscard]] const std::uint8_t* address_of(int field, std::size_t size) const;
  [[nodiscard]] const std::uint8_t* target_of(int field) const;
  /// Many tables may share a vector, so each copy counts towards the limit of entries.
  [[nodiscard]] std::string_view counted(int field, std::size_t element) const;

  Source* source_ = nullptr;
  const std::uint8_t* data_ = nullptr;
};

class FlatFile {
 public:
  /// It borrows `bytes` and `entries`.
  FlatFile(std::string_view bytes, model::Allowance& entries);
  FlatFile(const FlatFile&) = delete;
  FlatFile& operator=(const FlatFile&) = delete;
  ~FlatFile();

  [[nodiscard]] Table root() const;

 private:
  std::unique_ptr<Table::Source> source_;
};

using Settings = std::map<std::string, std::vector<double>, std::less<>>;
/// A FlexBuffer's map of numbers and lists of them. Any other value is an empty list.
Settings read_flex_map(std::string_view bytes, model::Allowance& entries);

}  // namespace gltensor::tflite
