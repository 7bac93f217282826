// Changes one field deep inside a protobuf message, and mends the lengths around it. Changing bytes alone almost never
// gives a well-formed model with an extreme size or attribute.
#include <array>
#include <cstring>
#include <random>
#include <string>

#include "onnx/wire.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t capacity);

namespace {

namespace protozero = gltensor::protozero;

std::int64_t extreme_integer(std::minstd_rand& random) {
  constexpr std::array kPowers{0, 1, 2, 3, 8, 15, 16, 29, 30, 31, 32, 62, 63};
  const std::uint64_t near = (std::uint64_t{1} << kPowers[random() % kPowers.size()]) + random() % 3 - 1;
  return static_cast<std::int64_t>(random() % 3 == 0 ? -near : near);
}

std::string varint(std::uint64_t value) {
  std::array<char, protozero::max_varint_length> bytes{};
  return {bytes.data(), static_cast<std::size_t>(protozero::add_varint_to_buffer(bytes.data(), value))};
}

/// The fields of a message, each with its tag, or none if it is not one.
std::vector<std::string_view> fields_of(std::string_view message) {
  std::vector<std::string_view> fields;
  try {
    for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) {
      reader.skip();
      fields.push_back(message.substr(0, message.size() - reader.length()));
      message.remove_prefix(fields.back().size());
    }
  } catch (const protozero::exception&) {
    fields.clear();
  }
  return fields;
}

std::string mutated(std::string_view message, std::minstd_rand& random) {
  const std::vector<std::string_view> fields = fields_of(message);
  std::string result(message);
  if (fields.empty() || (message.size() % 8 == 0 && random() % 4 == 0)) {
    // Raw data, perhaps of int64s.
    const std::int64_t value = extreme_integer(random);
    if (message.size() >= 8) std::memcpy(&result[random() % (message.size() / 8) * 8], &value, 8);
    return result;
  }
  // The longer a field, the more there is in it to change.
  const std::size_t position = random() % message.size();
  auto chosen = fields.begin();
  while (chosen->data() + chosen->size() <= &message[position]) ++chosen;
  protozero::pbf_reader reader(chosen->data(), chosen->size());
  reader.next();
  std::string replacement = varint(reader.tag_and_type());
  if (reader.wire_type() == protozero::pbf_wire_type::varint) {
    replacement += varint(extreme_integer(random));
  } else if (reader.wire_type() == protozero::pbf_wire_type::length_delimited && random() % 16 != 0) {
    const std::string inner = mutated(reader.get_bytes(), random);
    replacement += varint(inner.size()) + inner;
  } else {
    replacement = random() % 2 == 0 ? "" : std::string(*chosen).append(*chosen);
  }
  return result.replace(chosen->data() - message.data(), chosen->size(), replacement);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t capacity, unsigned seed) {
  std::minstd_rand random(seed);
  if (seed % 4 == 0 || size == 0) return LLVMFuzzerMutate(data, size, capacity);
  return mutated({data, size}, random).copy(data, capacity);
}
