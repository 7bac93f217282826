#include "core/entry_bytes.h"

#include <algorithm>

namespace gltensor {

// Seven bits to a byte, the lowest first, after the sign has become bit 0.
void EntryWriter::add_number(std::int64_t number) {
  std::uint64_t bits = static_cast<std::uint64_t>(number) << 1 ^ static_cast<std::uint64_t>(number >> 63);
  for (; bits >= 0x80; bits >>= 7) bytes_ += static_cast<char>(bits | 0x80);
  bytes_ += static_cast<char>(bits);
}

std::int64_t EntryReader::number() {
  std::uint64_t bits = 0;
  for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(rest_[0]);
    rest_.remove_prefix(1);
    bits |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return static_cast<std::int64_t>(bits >> 1 ^ -(bits & 1));
}

std::size_t EntryReader::length() {
  const auto stated = static_cast<std::size_t>(number());
  return std::min(stated, rest_.size());
}

void EntryReader::read_part(std::string& part) {
  const std::size_t size = length();
  part = rest_.substr(0, size);
  rest_.remove_prefix(size);
}

}  // namespace gltensor
