#include "core/target.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>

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

struct MobileFamily {
  std::array<const char*, 6> names;  ///< Parts of the renderer's, in Mesa's drivers and the vendor's own.
  int tile_bytes;                    ///< Zero if it draws straight to memory.
  int fast_outputs;
  bool has_few_registers;
  bool has_half_arithmetic;
  double instruction;  ///< Microseconds.
  // In instructions.
  double fetch;
  double block_vector;
};

// The first that matches counts. docs/mobile.md has the grounds for each.
// clang-format off
constexpr std::array<MobileFamily, 8> kMobileFamilies{{
    {{"V3D", "VideoCore"},                                                     32, 4, false, false, 6e-5, 24, 2},
    {{"Mali-T"},                                                               16, 2, true,  true,  2e-5, 12, 8},
    {{"Mali-G31", "Mali-G51", "Mali-G52", "Mali-G71", "Mali-G72", "Mali-G76"}, 16, 2, true,  true,  2e-5, 12, 16},
    {{"Mali", "Immortalis"},                                                   16, 2, true,  true,  2e-5, 16, 64},
    {{"Adreno", "FD3", "FD4", "FD5", "FD6", "FD7"},                            32, 4, false, true,  2e-5, 4,  2},
    {{"PowerVR"},                                                              16, 2, true,  true,  2e-5, 25, 2},
    {{"Apple"},                                                                32, 4, false, true,  2e-5, 25, 2},
    {{"Tegra"},                                                                0,  4, false, true,  2e-5, 25, 2},
}};
// clang-format on

void follow(const MobileFamily& family, DriverTraits& traits) {
  traits.tiled = family.tile_bytes > 0;
  traits.tile_bytes = family.tile_bytes;
  traits.fast_outputs = family.fast_outputs;
  traits.short_steps = traits.has_few_registers = family.has_few_registers;
  traits.has_half_arithmetic = family.has_half_arithmetic;
  traits.costs.instruction = family.instruction;
  traits.costs.instructions_per_step = 20;
  traits.costs.fetch = traits.costs.wide_fetch = family.fetch * traits.costs.instruction;
  traits.costs.most_loads = family.has_few_registers ? 24 : 56;
  traits.costs.block_vector = family.block_vector * traits.costs.instruction;
}

}  // namespace

int Target::most_planes(int texel_bytes) const {
  const int most = std::min(traits.fast_outputs, capabilities.max_outputs);
  return traits.tiled ? std::clamp(traits.tile_bytes / texel_bytes, 1, most) : most;
}

std::string_view to_string(Profile profile) noexcept {
  return profile == Profile::minimal ? "minimal" : profile == Profile::webgl ? "webgl" : "native";
}

std::optional<Profile> profile_named(std::string_view name) {
  for (const Profile profile : {Profile::native, Profile::minimal, Profile::webgl}) {
    if (to_string(profile) == name) return profile;
  }
  return std::nullopt;
}

bool Capabilities::has_extension(std::string_view name) const {
  return std::binary_search(extensions.begin(), extensions.end(), name);
}

DriverTraits traits_of(const Capabilities& capabilities) {
  const auto is = [&](const char* name) {
    const std::size_t at = capabilities.renderer.find(name);
    if (at == std::string::npos) return false;
    // Mali-G710 is no Mali-G71.
    return !std::string_view(name).starts_with("Mali-G") ||
           std::isdigit(static_cast<unsigned char>(capabilities.renderer[at + std::strlen(name)])) == 0;
  };
  DriverTraits traits{.short_steps = is("llvmpipe") || is("softpipe") || is("SwiftShader"),
                      .needs_live_samplers = is("NVIDIA"),
                      .reads_too_early = is("llvmpipe")};
  if (capabilities.profile == Profile::minimal) return traits;

  traits.rounds_halves = capabilities.rounds_halves;
  for (const MobileFamily& family : kMobileFamilies) {
    if (std::none_of(family.names.begin(), family.names.end(), [&](const char* name) { return name && is(name); }))
      continue;
    follow(family, traits);
    traits.unpacks_slowly = capabilities.renderer.starts_with("FD");
    return traits;
  }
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
