// FlatBuffers, read by field number. Each part is verified as it is reached, and a fault throws `bad_file`.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/allowance.h"

namespace gltensor::flat {

/// A table, which may be absent and then has the default of every field. It lives no longer than its `File`.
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
    const std::string_view packed = counted(bytes(field, sizeof(Stored)));
    std::vector<Stored> values(packed.size() / sizeof(Stored));
    if (!values.empty()) std::memcpy(values.data(), packed.data(), packed.size());
    return {values.begin(), values.end()};
  }
  /// A string, or a vector of elements of that size.
  [[nodiscard]] std::string_view bytes(int field, std::size_t element = 1) const;
  [[nodiscard]] std::string name(int field) const { return std::string(counted(bytes(field))); }
  [[nodiscard]] std::vector<std::string> names(int field) const;
  [[nodiscard]] Table table(int field) const;
  [[nodiscard]] std::vector<Table> tables(int field) const;

 private:
  [[nodiscard]] const std::uint8_t* address_of(int field, std::size_t size) const;
  [[nodiscard]] const std::uint8_t* target_of(int field) const;
  [[nodiscard]] std::string_view vector_at(const std::uint8_t* vector, std::size_t element) const;
  /// Many tables may share a vector, so each copy counts towards the limit of entries.
  [[nodiscard]] std::string_view counted(std::string_view vector) const;

  Source* source_ = nullptr;
  const std::uint8_t* data_ = nullptr;
};

/// FlatBuffers reads scalars in place, and a member of an archive may lie anywhere.
std::vector<std::uint64_t> aligned_copy(std::string_view bytes);

class File {
 public:
  /// It borrows `bytes` and `entries`.
  File(std::string_view bytes, Allowance& entries);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  [[nodiscard]] Table root() const;
  /// Whether its tables view a copy of its own, as they do if the bytes are not aligned.
  [[nodiscard]] bool has_copy() const;

 private:
  std::unique_ptr<Table::Source> source_;
};

}  // namespace gltensor::flat
