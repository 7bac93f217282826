#include "tflite/archive.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "core/format.h"

namespace gltensor::tflite {
namespace {

constexpr std::size_t kEndRecord = 22;
constexpr std::size_t kDirectoryRecord = 46;
constexpr std::size_t kMemberRecord = 30;

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t length,
                         std::string_view mark = "") {
  if (offset > bytes.size() || length > bytes.size() - offset || !bytes.substr(offset).starts_with(mark))
    fail(ErrorCode::bad_file, "its zip archive is truncated or corrupt");
  return bytes.substr(offset, length);
}

std::uint64_t number_in(std::string_view record, std::size_t offset, std::size_t size) {
  std::uint64_t value = 0;
  std::memcpy(&value, record.data() + offset, size);
  return value;
}

/// The record that ends an archive, before a comment whose length it states.
std::size_t find_end(std::string_view bytes) {
  for (std::size_t comment = 0; comment <= UINT16_MAX && comment + kEndRecord <= bytes.size(); ++comment) {
    const std::string_view rest = bytes.substr(bytes.size() - kEndRecord - comment);
    if (rest.starts_with("PK\5\6") && number_in(rest, 20, 2) == comment) return bytes.size() - rest.size();
  }
  return std::string_view::npos;
}

}  // namespace

std::vector<Member> members_of(std::string_view bytes) {
  const std::size_t end = find_end(bytes);
  if (end == std::string_view::npos) return {};
  const std::string_view summary = bytes.substr(end);
  // Offsets may count from the start of the file or of the archive. The directory's own shows which.
  std::uint64_t at = end - number_in(summary, 12, 4);
  const std::uint64_t origin = at - number_in(summary, 16, 4);
  // An archive with 64-bit records, as PyTorch's are, holds no model of ours.
  if (at >= end || !bytes.substr(at).starts_with("PK\1\2")) return {};
  std::vector<Member> members;
  while (members.size() < number_in(summary, 10, 2)) {
    const std::string_view entry = part_of(bytes, at, kDirectoryRecord, "PK\1\2");
    Member& member = members.emplace_back(Member{part_of(bytes, at + kDirectoryRecord, number_in(entry, 28, 2)), {}});
    at += kDirectoryRecord + member.name.size() + number_in(entry, 30, 2) + number_in(entry, 32, 2);
    if (number_in(entry, 10, 2) != 0 || number_in(entry, 8, 2) % 2 != 0) continue;
    const std::uint64_t start = origin + number_in(entry, 42, 4);
    const std::string_view header = part_of(bytes, start, kMemberRecord, "PK\3\4");
    member.bytes = part_of(bytes, start + kMemberRecord + number_in(header, 26, 2) + number_in(header, 28, 2),
                           number_in(entry, 24, 4));
  }
  return members;
}

}  // namespace gltensor::tflite
