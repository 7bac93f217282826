#include "core/target.h"

#include <algorithm>

namespace gltensor {

namespace {

constexpr Costs kDesktopCosts{.pass = 3.6,
                              .draw = 0.25,
                              .program = 2.5,
                              .instruction = 0.9e-6,
                              .fetch = 1.9e-5,
                              .wide_fetch = 1.2e-5,
                              .skipped_texel = 1.1e-5,
                              .block_vector = 3e-6,
                              .loaded_block_vector = 3e-4,
                              .read_byte = 7e-6,
                              .stored_byte = 1.65e-5,
                              .instructions_per_fragment = 10,
                              .instructions_per_texel = 10,
                              .group = 32,
                              .planes_at_once = 15000,
                              .wait = 0.18,
                              .lone_instruction = 1.2e-3,
                              .lone_block_vector = 1.7e-3,
                              .code = 1.5e-3};
constexpr Costs kSoftwareCosts{.pass = 40,
                               .draw = 5,
                               .program = 200,
                               .instruction = 3.5e-5,
                               .fetch = 1.7e-3,
                               .wide_fetch = 0,
                               .skipped_texel = 0,
                               .block_vector = 2.7e-3,
                               .stored_byte = 1e-4,
                               .instructions_per_fragment = 20,
                               .instructions_per_texel = 10,
                               .group = 16,
                               .planes_at_once = 0};

}  // namespace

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
    traits.costs = kDesktopCosts;
    traits.whole_timers = !is("llvmpipe");
  }
  // docs/performance.md has the measurements behind these.
  if (is("NVIDIA")) {
    traits.fast_outputs = 8;
    traits.waits_for_flush = true;
    traits.shaded_square = 16;
    traits.has_cheap_barriers = capabilities.texture_barriers;
    // Not ANGLE or D3D12 on such a card, whose packing may truncate.
    traits.packs_halves = traits.truncates_halves = capabilities.renderer.starts_with("NVIDIA");
  }
  if (is("llvmpipe")) {
    traits.fast_outputs = 8;
    traits.costs = kSoftwareCosts;
    traits.samples_faster = traits.fetches_floats_faster = true;
  }
  return traits;
}

}  // namespace gltensor
