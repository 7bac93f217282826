#include "tflite/flat.h"

#include "core/format.h"
#include "flat/library.h"

namespace gltensor::tflite {
namespace {

template <class Vector>
std::vector<double> numbers_in(const Vector& list, Allowance& entries) {
  entries.spend(static_cast<std::int64_t>(list.size()));
  std::vector<double> numbers;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (!list[i].IsNumeric() && !list[i].IsBool()) return {};
    numbers.push_back(list[i].AsDouble());
  }
  return numbers;
}

}  // namespace

Settings read_flex_map(std::string_view bytes, Allowance& entries) {
  // Verifying may take the square of the length.
  constexpr std::size_t kLongest = 1 << 14;
  if (bytes.empty()) return {};
  if (bytes.size() > kLongest)
    fail(ErrorCode::limit_exceeded, "its options have {} bytes; the limit is {}", bytes.size(), kLongest);
  entries.spend(std::ssize(bytes));
  const std::vector<std::uint64_t> copy = flat::aligned_copy(bytes);
  const auto* data = reinterpret_cast<const std::uint8_t*>(copy.data());
  std::vector<std::uint8_t> seen;
  if (!flexbuffers::VerifyBuffer(data, bytes.size(), &seen) || !flexbuffers::GetRoot(data, bytes.size()).IsMap())
    fail(ErrorCode::bad_file, "its options are corrupt, or are not a FlexBuffer's map");
  const flexbuffers::Map map = flexbuffers::GetRoot(data, bytes.size()).AsMap();
  Settings settings;
  for (std::size_t i = 0; i < std::min(map.size(), map.Keys().size()); ++i) {
    const flexbuffers::Reference value = map.Values()[i];
    settings[map.Keys()[i].AsKey()] = value.IsNumeric() || value.IsBool() ? std::vector{value.AsDouble()}
                                      : value.IsTypedVector()             ? numbers_in(value.AsTypedVector(), entries)
                                      : value.IsFixedTypedVector() ? numbers_in(value.AsFixedTypedVector(), entries)
                                                                   : numbers_in(value.AsVector(), entries);
  }
  return settings;
}

}  // namespace gltensor::tflite
