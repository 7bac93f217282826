#include "graph/values.h"

#include <algorithm>
#include <cmath>

namespace gltensor::graph {

bool Values::overflow_halves() const {
  if (type() != DataType::float32) return false;
  if (const auto known = overflow_halves_.find()) return *known;
  const auto overflows = [](float value) { return std::abs(value) >= 65520 && std::isfinite(value); };
  return *overflow_halves_.keep(std::make_shared<bool>(std::any_of(data<float>(), data<float>() + size(), overflows)));
}

ValuesPtr Values::derived(const std::string& how, const std::function<ValuesPtr()>& make) const {
  if (const auto known = derived_.find([&](const Derived& entry) { return entry.first == how; })) return known->second;
  return derived_.keep(std::make_shared<Derived>(how, make()))->second;
}

}  // namespace gltensor::graph
