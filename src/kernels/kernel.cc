#include "kernels/kernel.h"

#include <algorithm>

namespace gltensor::kernels {

void cover_tiles(Kernel& kernel, const Layout& layout, std::int64_t first, std::int64_t end, std::int64_t cell_work,
                 std::int64_t most_work, std::size_t weights_offset) {
  while (first < end) {
    // The rest of a row of tiles, or as many whole rows as the range and the page have.
    const std::int64_t column = first % layout.across;
    const std::int64_t row = first / layout.across % layout.down;
    const std::int64_t columns = std::min(layout.across - column, end - first);
    const std::int64_t rows = columns < layout.across ? 1 : std::min(layout.down - row, (end - first) / columns);
    const auto page = static_cast<int>(first / layout.across / layout.down);

    const std::int64_t width = columns * layout.tile_width;
    const std::int64_t band = std::max<std::int64_t>(most_work / (width * cell_work), 1);
    const std::int64_t top = (row + rows) * layout.tile_height;
    for (std::int64_t y = row * layout.tile_height; y < top; y += band) {
      const std::int64_t height = std::min(band, top - y);
      const Rect region{static_cast<int>(column * layout.tile_width), static_cast<int>(y), static_cast<int>(width),
                        static_cast<int>(height)};
      kernel.launches.push_back({region, page, weights_offset, width * height * cell_work});
    }
    first += rows * columns;
  }
}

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

std::uint32_t stepping_variables(const graph::Formula& formula, graph::TermId coordinate) {
  using graph::Op;
  const graph::Term& term = formula[coordinate];
  if (term.op == Op::variable) return term.variables;
  if (term.op == Op::remainder || term.op == Op::minimum || term.op == Op::maximum) {
    return stepping_variables(formula, term.operands[0]);
  }
  std::uint32_t variables = 0;
  for (std::size_t i = 0; i < term.factors.size(); ++i) {
    if (std::abs(term.factors[i]) == 1) variables |= stepping_variables(formula, term.operands[i]);
  }
  return variables;
}

}  // namespace gltensor::kernels
