#pragma once

#include <cstdint>
#include <optional>

#include "graph/formula.h"

namespace gltensor::compiler {

/// Division that rounds down, as `x * factor >> shift`.
struct Reciprocal {
  std::int64_t factor;
  int shift;
};
/// Nothing unless one is exact, and fits 32 bits, for each dividend in the range.
std::optional<Reciprocal> reciprocal_of(std::int64_t divisor, graph::Range dividends);

}  // namespace gltensor::compiler
