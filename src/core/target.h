// A device as plain data, with what gltensor knows of its driver. No other file looks at a renderer's name.
#pragma once

#include <cstdint>
#include <optional>

#include "gltensor/core/capabilities.h"

namespace gltensor {

/// What a GPU's work takes, in microseconds. The defaults are a guess at a tile-based one. For the others,
/// docs/performance.md says how they were measured.
struct Costs {
  double pass = 60;
  double draw = 5;      ///< Each after the first of a pass.
  double program = 60;  ///< What each frame must gain for one more to be worth compiling.

  // For one fragment, when there are enough to keep the GPU busy.
  double instruction = 2e-5;
  double fetch = 5e-4;
  double wide_fetch = 5e-4;        ///< What a texel of 16 bytes adds.
  double skipped_texel = 1e-4;     ///< What a fetch adds for each texel between it and its neighbour's.
  double block_vector = 4e-5;      ///< One that is read from a uniform block.
  double loaded_block_vector = 0;  ///< For each draw, and not each fragment.
  double read_byte = 1e-4;         ///< From memory, and so once for each texel.
  double stored_byte = 2e-4;
  double instructions_per_fragment = 20;
  double instructions_per_step = 0;    ///< To count it, and to find its addresses anew.
  double instructions_per_texel = 24;  ///< To round and store it.

  int group = 16;  ///< Fragments that run in step.
  /// The planes of all the fragments that take turns, and so hide each other's waits, and one more for each fragment.
  /// With 0, nothing waits and nothing overlaps.
  int planes_at_once = 2048;
  // For a group that has no other to take turns with.
  double wait = 0.3;  ///< For several fetches together.
  double lone_instruction = 4e-3;
  double lone_block_vector = 8e-3;
  /// Fetches and vectors of a block, in one step. A driver starts them all at once, and with more it spills registers.
  double most_loads = 1e9;
  double code = 0;  ///< To load one instruction.
};

/// The defaults are the cautious ones, for a driver that we do not know.
struct DriverTraits {
  /// A tile-based GPU loads a target's old contents unless it is told that they are not needed.
  bool tiled = true;
  /// Render targets that are worth writing at once.
  int fast_outputs = 2;
  /// What a tile-based GPU keeps on chip for each pixel, over all targets. More makes its tiles smaller, or goes to
  /// memory.
  int tile_bytes = 16;
  /// Multiply-adds between submissions. V3D resets a job after 500 ms, and does a few billion a second.
  std::int64_t work_per_submission = std::int64_t{1} << 28;
  /// Whether the GPU waits idle until a flush, so that the first passes of a plan should be sent ahead of the rest.
  bool waits_for_flush = false;
  Costs costs{};
  /// The side of the squares of a target that are shaded apart, or 0 if that is not known.
  int shaded_square = 0;
  /// Whether a texel of floats is fetched sooner than one of halves, which a processor has to convert.
  bool fetches_floats_faster = false;
  /// Whether it has texture barriers, and one costs much less than a change of framebuffer.
  bool has_cheap_barriers = false;
  /// Whether Winograd's transforms would spill.
  bool has_few_registers = false;
  /// Without it, halves would only add conversions.
  bool has_half_arithmetic = true;
  /// Whether compiling is so slow, or registers so few, that a loop's step should be short.
  bool short_steps = false;
  /// Whether sampling the nearest texel is faster than `texelFetch`.
  bool samples_faster = false;
  /// Whether `packHalf2x16` is one instruction, which rounds to nearest even.
  bool packs_halves = false;
  /// Whether a write to RGBA16F is known to round towards zero, also past the largest half.
  bool truncates_halves = false;
  /// Whether `unpackHalf2x16` is a long sequence of integer instructions, so that blocks had better hold floats.
  bool unpacks_slowly = false;
  /// Whether it rounds to the nearest half.
  bool rounds_halves = false;
  /// Whether RGBA16F is known to keep subnormals and infinities, which spares a new context the test.
  bool whole_halves = false;
  /// Whether a timer query covers all of a draw. Where drawing is put off and done in tiles, it may not: llvmpipe's
  /// gives as little as a thirtieth.
  bool whole_timers = false;
  /// NVIDIA's driver (580) can crash in a draw if the compiler has proved a fetch useless, as in x - x for integers.
  bool needs_live_samplers = false;
  /// llvmpipe (22.3) lets the host, or a vertex or compute shader, read a texture before a draw to it has ended, if a
  /// draw before that one has sampled it.
  bool reads_too_early = false;
};

std::optional<Profile> profile_named(std::string_view name);

DriverTraits traits_of(const Capabilities& capabilities);

/// All that the compiler knows of a device. By default it is the poorest conformant one.
struct Target {
  Capabilities capabilities{};
  DriverTraits traits = traits_of(capabilities);

  /// The most that one pass should write at once, of texels of this size.
  [[nodiscard]] int most_planes(int texel_bytes) const;
};

}  // namespace gltensor
