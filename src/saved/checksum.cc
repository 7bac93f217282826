#include <array>
#include <bit>
#include <cstring>

#include "saved/format.h"

namespace gltensor::saved {
namespace {

std::uint64_t mixed(std::uint64_t sum, std::uint64_t word) { return (std::rotl(sum, 29) ^ word) * 0x9e3779b97f4a7c15; }

}  // namespace

// Four sums, so that their multiplications overlap and it keeps up with memory.
std::uint64_t checksum_of(std::string_view bytes) {
  using Words = std::array<std::uint64_t, 4>;
  Words sums{1, 2, 3, 4};
  const auto add = [&](const char* start, std::size_t size) {
    Words words{};
    std::memcpy(words.data(), start, size);
    sums = {mixed(sums[0], words[0]), mixed(sums[1], words[1]), mixed(sums[2], words[2]), mixed(sums[3], words[3])};
  };
  std::uint64_t total = bytes.size();
  for (; bytes.size() >= sizeof(Words); bytes.remove_prefix(sizeof(Words))) add(bytes.data(), sizeof(Words));
  if (!bytes.empty()) add(bytes.data(), bytes.size());
  for (const std::uint64_t sum : sums) total = mixed(total, sum);
  return total;
}

}  // namespace gltensor::saved
