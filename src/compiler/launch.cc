#include "compiler/launch.h"

#include <algorithm>

namespace gltensor::compiler {

void cover_tiles(std::vector<Launch>& launches, const Layout& layout, std::int64_t first, std::int64_t end,
                 std::int64_t cell_work, std::int64_t most_work, std::size_t weights_offset) {
  const Corner corner = layout.corner.value_or(Corner{});
  while (first < end) {
    // The rest of a row of tiles, or as many whole rows as the range and the page have.
    const std::int64_t column = first % layout.across;
    const std::int64_t row = first / layout.across % layout.down;
    const std::int64_t columns = std::min(layout.across - column, end - first);
    const std::int64_t rows = columns < layout.across ? 1 : std::min(layout.down - row, (end - first) / columns);
    const auto page = static_cast<int>(first / layout.across / layout.down);

    const std::int64_t width = columns * layout.tile_width - layout.spare_columns;
    const std::int64_t band = std::max<std::int64_t>(most_work / (width * cell_work), 1);
    const std::int64_t top = (row + rows) * layout.tile_height - layout.spare_rows;
    for (std::int64_t y = row * layout.tile_height; y < top; y += band) {
      const std::int64_t height = std::min(band, top - y);
      const Rect region{corner.x + static_cast<int>(column * layout.tile_width), corner.y + static_cast<int>(y),
                        static_cast<int>(width), static_cast<int>(height)};
      launches.push_back({region, page, weights_offset, width * height * cell_work});
    }
    first += rows * columns;
  }
}

}  // namespace gltensor::compiler
