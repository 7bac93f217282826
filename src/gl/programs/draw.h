// What one run of a filter is given, and the rules that it must keep.
#pragma once

#include <optional>
#include <span>

#include "gl/programs/filter_source.h"
#include "gl/programs/uniform_blocks.h"

namespace gltensor::gl {

struct Draw {
  std::span<const Texture* const> inputs{};  ///< A texture or null for each of the filter's slots.
  std::span<const Attachment> outputs{};
  std::optional<Rect> region{};
  std::span<const UniformBlocks::Range> blocks{};
  /// All the layers of the outputs' texture, if it is an arena. They are all attached, so that its passes share one
  /// framebuffer, and it may be an input too: the caller keeps the regions apart.
  std::span<const Attachment> arena{};
  /// Nothing that the outputs hold is needed, even outside the region.
  bool starts_afresh = false;
};

// Each throws with the rule that is broken.
void check_outputs(const Device& device, const Draw& draw);
void check_inputs(const Device& device, const FilterSource& source, const Draw& draw);

}  // namespace gltensor::gl
