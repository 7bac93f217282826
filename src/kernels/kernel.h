#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "gltensor/gl/filter.h"
#include "graph/stage.h"
#include "kernels/weights.h"

namespace gltensor::kernels {

/// One draw, into the planes of one page.
struct Launch {
  Rect region;
  int page = 0;
  std::size_t weights_offset = 0;  ///< Of its uniform block, if it has one.
  std::int64_t work = 0;           ///< In multiply-adds.
};

/// A stage as a filter's source and the draws that compute it. The filter's inputs are the stage's sources, in order,
/// apart from one that is in a uniform block. Its tags are not GLSL until `share_programs` has seen them.
struct Kernel {
  std::string_view source;
  Tags tags{};
  std::vector<unsigned> constants{};  ///< For the uniform "constants", if there are any.
  std::vector<Launch> launches{};
};

/// Where a stage's values come from and go to.
struct Placement {
  std::vector<Layout> sources;
  Layout output;
  std::optional<WeightBlock> block{};
};

/// Adds the draws that cover tiles `first` to `end` - 1, each short enough for a watchdog.
void cover_tiles(Kernel& kernel, const Layout& layout, std::int64_t first, std::int64_t end, std::int64_t cell_work,
                 std::int64_t most_work, std::size_t weights_offset = 0);

/// Division that rounds down, as `x * factor >> shift`.
struct Reciprocal {
  std::int64_t factor;
  int shift;
};
/// Nothing unless one is exact, and fits 32 bits, for each dividend in the range.
std::optional<Reciprocal> reciprocal_of(std::int64_t divisor, graph::Range dividends);

/// The variables that move a coordinate one step at a time, as a bit for each.
std::uint32_t stepping_variables(const graph::Formula& formula, graph::TermId coordinate);

}  // namespace gltensor::kernels
