#include "tflite/flat.h"

// In a namespace of ours, so that a host's own FlatBuffers of any version links beside it.
#define flatbuffers gltensor::flatbuffers  // NOLINT(bugprone-macro-parentheses)
#define flexbuffers gltensor::flexbuffers  // NOLINT(bugprone-macro-parentheses)
// Its assertions abort, and its locale is in a library that nothing here needs.
#define FLATBUFFERS_ASSERT(condition) static_cast<void>(sizeof(condition))
#define FLATBUFFERS_LOCALE_INDEPENDENT 0
#include <flatbuffers/flatbuffers.h>
#include <flatbuffers/flexbuffers.h>
#undef flatbuffers
#undef flexbuffers

#include "core/format.h"

namespace gltensor::tflite {
namespace {

using flatbuffers::uoffset_t;

void require_sound(bool is_sound) {
  if (!is_sound) fail(ErrorCode::bad_file, "it is truncated or corrupt: a part of its FlatBuffer lies outside it");
}

const std::uint8_t* unsigned_data(std::string_view bytes) {
  return reinterpret_cast<const std::uint8_t*>(bytes.data());
}

/// FlatBuffers reads scalars in place, and a member of an archive may lie anywhere.
std::vector<std::uint64_t> aligned_copy(std::string_view bytes) {
  std::vector<std::uint64_t> words(bytes.size() / sizeof(std::uint64_t) + 1);
  if (!bytes.empty()) std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

template <class Vector>
std::vector<double> numbers_in(const Vector& list, model::Allowance& entries) {
  entries.spend(static_cast<std::int64_t>(list.size()));
  std::vector<double> numbers;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (!list[i].IsNumeric() && !list[i].IsBool()) return {};
    numbers.push_back(list[i].AsDouble());
  }
  return numbers;
}

}  // namespace

struct Table::Source {
  Source(std::string_view bytes, model::Allowance& allowance)
      : copy(reinterpret_cast<std::uintptr_t>(bytes.data()) % alignof(std::uint64_t) == 0 ? std::vector<std::uint64_t>()
                                                                                          : aligned_copy(bytes)),
        start(copy.empty() ? unsigned_data(bytes) : reinterpret_cast<const std::uint8_t*>(copy.data())),
        verifier(start, bytes.size(), 1, UINT32_MAX),
        entries(allowance) {}

  /// What the offset at this place leads to.
  const std::uint8_t* follow(const std::uint8_t* place) const {
    const uoffset_t offset = verifier.VerifyOffset(place - start);
    require_sound(offset != 0);
    return place + offset;
  }

  std::vector<std::uint64_t> copy;
  const std::uint8_t* start;
  flatbuffers::Verifier verifier;
  model::Allowance& entries;
};

Table::Table(Source& source, const std::uint8_t* data) : source_(&source), data_(data) {
  source.entries.spend();
  require_sound(source.verifier.VerifyTableStart(data) && source.verifier.EndTable());
}

const std::uint8_t* Table::address_of(int field, std::size_t size) const {
  if (!data_) return nullptr;
  const auto* table = reinterpret_cast<const flatbuffers::Table*>(data_);
  const flatbuffers::voffset_t offset =
      table->GetOptionalFieldOffset(flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(field)));
  if (offset == 0) return nullptr;
  require_sound(source_->verifier.VerifyFieldStruct(data_, offset, size, 1));
  return data_ + offset;
}

const std::uint8_t* Table::target_of(int field) const {
  const std::uint8_t* place = address_of(field, sizeof(uoffset_t));
  return place ? source_->follow(place) : nullptr;
}

std::string_view Table::bytes(int field, std::size_t element) const {
  const std::uint8_t* vector = target_of(field);
  if (!vector) return {};
  require_sound(source_->verifier.VerifyVectorOrString(vector, element));
  return {reinterpret_cast<const char*>(vector) + sizeof(uoffset_t),
          flatbuffers::ReadScalar<uoffset_t>(vector) * element};
}

std::string_view Table::counted(int field, std::size_t element) const {
  constexpr std::int64_t kBytesPerEntry = 32;
  const std::string_view found = bytes(field, element);
  if (!found.empty()) source_->entries.spend(std::ssize(found) / kBytesPerEntry);
  return found;
}

Table Table::table(int field) const {
  const std::uint8_t* target = target_of(field);
  return target ? Table(*source_, target) : Table();
}

std::vector<Table> Table::tables(int field) const {
  const std::string_view offsets = bytes(field, sizeof(uoffset_t));
  std::vector<Table> found;
  for (std::size_t at = 0; at < offsets.size(); at += sizeof(uoffset_t))
    found.emplace_back(*source_, source_->follow(unsigned_data(offsets) + at));
  return found;
}

FlatFile::FlatFile(std::string_view bytes, model::Allowance& entries)
    : source_(std::make_unique<Table::Source>(bytes, entries)) {}
FlatFile::~FlatFile() = default;

Table FlatFile::root() const { return {*source_, source_->follow(source_->start)}; }

Settings read_flex_map(std::string_view bytes, model::Allowance& entries) {
  // Verifying may take the square of the length.
  constexpr std::size_t kLongest = 1 << 14;
  if (bytes.empty()) return {};
  if (bytes.size() > kLongest)
    fail(ErrorCode::limit_exceeded, "its options have {} bytes; the limit is {}", bytes.size(), kLongest);
  entries.spend(std::ssize(bytes));
  const std::vector<std::uint64_t> copy = aligned_copy(bytes);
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
