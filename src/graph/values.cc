#include "graph/values.h"

#include <bit>

namespace gltensor::graph {

bool Values::overflow_halves() const {
  if (type() != DataType::float32) return false;
  if (const auto known = overflow_halves_.find()) return *known;
  // One comparison, of the bits: from 65,520 up to the largest finite float.
  const auto overflows = [](float value) {
    return (std::bit_cast<std::uint32_t>(value) & 0x7fffffff) - 0x477ff000 < 0x7f800000 - 0x477ff000;
  };
  return *overflow_halves_.keep(std::make_shared<bool>(count_in(std::span(data<float>(), size()), overflows) > 0));
}

ValuesPtr Values::derived(const std::string& how, const std::function<ValuesPtr()>& make) const {
  if (const auto known = derived_.find([&](const Derived& entry) { return entry.first == how; })) return known->second;
  return derived_.keep(std::make_shared<Derived>(how, make()))->second;
}

}  // namespace gltensor::graph
