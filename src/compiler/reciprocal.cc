#include "compiler/reciprocal.h"

#include "core/integers.h"

namespace gltensor::compiler {

std::optional<Reciprocal> reciprocal_of(std::int64_t divisor, graph::Range dividends) {
  for (int shift = 0; shift < 31; ++shift) {
    const std::int64_t scale = std::int64_t{1} << shift;
    const std::int64_t factor = ceil_div(scale, divisor);
    if (scale == divisor) return Reciprocal{1, shift};
    if (dividends.low >= 0 && (factor * divisor - scale) * dividends.high < scale &&
        factor * dividends.high <= graph::Range::kLimit) {
      return Reciprocal{factor, shift};
    }
  }
  return std::nullopt;
}

}  // namespace gltensor::compiler
