#pragma once

#include <cstdint>
#include <vector>

#include "compiler/layout.h"
#include "gltensor/core/rect.h"

namespace gltensor::compiler {

/// One draw, into the planes of one page.
struct Launch {
  Rect region;
  int page = 0;
  std::size_t weights_offset = 0;  ///< Of its uniform block, if it has one.
  std::int64_t work = 0;           ///< In multiply-adds.
};

/// Adds the draws that cover tiles `first` to `end` - 1, each short enough for a watchdog.
void cover_tiles(std::vector<Launch>& launches, const Layout& layout, std::int64_t first, std::int64_t end,
                 std::int64_t cell_work, std::int64_t most_work, std::size_t weights_offset = 0);

}  // namespace gltensor::compiler
