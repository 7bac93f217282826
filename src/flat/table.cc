#include "flat/table.h"

#include "core/format.h"
#include "flat/library.h"

namespace gltensor::flat {
namespace {

using flatbuffers::uoffset_t;

void require_sound(bool is_sound) {
  if (!is_sound) fail(ErrorCode::bad_file, "it is truncated or corrupt: a part of its FlatBuffer lies outside it");
}

const std::uint8_t* unsigned_data(std::string_view bytes) {
  return reinterpret_cast<const std::uint8_t*>(bytes.data());
}

}  // namespace

std::vector<std::uint64_t> aligned_copy(std::string_view bytes) {
  std::vector<std::uint64_t> words(bytes.size() / sizeof(std::uint64_t) + 1);
  if (!bytes.empty()) std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

struct Table::Source {
  Source(std::string_view bytes, Allowance& allowance)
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
  Allowance& entries;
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

std::string_view Table::bytes(int field, std::size_t element) const { return vector_at(target_of(field), element); }

std::string_view Table::vector_at(const std::uint8_t* vector, std::size_t element) const {
  if (!vector) return {};
  require_sound(source_->verifier.VerifyVectorOrString(vector, element));
  return {reinterpret_cast<const char*>(vector) + sizeof(uoffset_t),
          flatbuffers::ReadScalar<uoffset_t>(vector) * element};
}

std::string_view Table::counted(std::string_view vector) const {
  constexpr std::int64_t kBytesPerEntry = 32;
  if (!vector.empty()) source_->entries.spend(std::ssize(vector) / kBytesPerEntry);
  return vector;
}

std::vector<std::string> Table::names(int field) const {
  const std::string_view offsets = bytes(field, sizeof(uoffset_t));
  std::vector<std::string> found;
  for (std::size_t at = 0; at < offsets.size(); at += sizeof(uoffset_t)) {
    source_->entries.spend();
    found.emplace_back(counted(vector_at(source_->follow(unsigned_data(offsets) + at), 1)));
  }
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

File::File(std::string_view bytes, Allowance& entries) : source_(std::make_unique<Table::Source>(bytes, entries)) {}
File::~File() = default;

bool File::has_copy() const { return !source_->copy.empty(); }

Table File::root() const { return {*source_, source_->follow(source_->start)}; }

}  // namespace gltensor::flat
