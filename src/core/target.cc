#include "core/target.h"

#include <algorithm>

namespace gltensor {

bool Capabilities::has_extension(std::string_view name) const {
  return std::binary_search(extensions.begin(), extensions.end(), name);
}

DriverTraits traits_of(const Capabilities& capabilities) {
  const auto is = [&](const char* name) { return capabilities.renderer.find(name) != std::string::npos; };
  DriverTraits traits{.short_steps = is("llvmpipe") || is("softpipe"),
                      .needs_live_samplers = is("NVIDIA"),
                      .reads_too_early = is("llvmpipe")};
  if (capabilities.profile == Profile::minimal) return traits;

  if (is("llvmpipe") || is("softpipe") || is("NVIDIA") || is("Radeon") || is("Intel")) {
    // These draw straight to memory, and their watchdogs, if any, allow seconds.
    traits.tiled = false;
    traits.fast_outputs = 4;
    traits.work_per_submission = std::int64_t{1} << 32;
    traits.whole_halves = true;
    traits.whole_timers = !is("llvmpipe");
  }
  // docs/performance.md has the measurements behind these.
  if (is("NVIDIA")) {
    traits.fast_outputs = 8;
    traits.waits_for_flush = true;
    // Not ANGLE or D3D12 on such a card, whose packing may truncate.
    traits.packs_halves = capabilities.renderer.starts_with("NVIDIA");
  }
  if (is("llvmpipe")) {
    traits.fast_outputs = 8;
    traits.least_bank_work = INT64_MAX;
    traits.busy_fragments = 0;
    traits.samples_faster = true;
  }
  return traits;
}

}  // namespace gltensor
