// A device as plain data, with what gltensor knows of its driver. No other file looks at a renderer's name.
#pragma once

#include <cstdint>

#include "gltensor/core/capabilities.h"

namespace gltensor {

/// The defaults are the cautious ones, for a driver that we do not know.
struct DriverTraits {
  /// A tile-based GPU loads a target's old contents unless it is told that they are not needed.
  bool tiled = true;
  /// Render targets that are worth writing at once. Tilers keep only about 128 bits a pixel on chip.
  int fast_outputs = 2;
  /// Multiply-adds between submissions. V3D resets a job after 500 ms, and does a few billion a second.
  std::int64_t work_per_submission = std::int64_t{1} << 28;
  /// Whether the GPU waits idle until a flush, so that the first passes of a plan should be sent ahead of the rest.
  bool waits_for_flush = false;
  /// Multiply-adds from which a draw for each bank of weights, in a uniform block, beats fetching them from a texture.
  std::int64_t least_bank_work = 1 << 20;
  /// Fragments that it takes to hide the wait for a texel. With fewer, each should do less, in longer steps.
  int busy_fragments = 1024;
  /// Whether compiling is so slow, and a loop so cheap, that a loop's step should be short.
  bool short_steps = false;
  /// Whether sampling the nearest texel is faster than `texelFetch`.
  bool samples_faster = false;
  /// Whether `packHalf2x16` is one instruction, which rounds to nearest even.
  bool packs_halves = false;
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

DriverTraits traits_of(const Capabilities& capabilities);

/// All that the compiler knows of a device. By default it is the poorest conformant one.
struct Target {
  Capabilities capabilities{};
  DriverTraits traits = traits_of(capabilities);
};

}  // namespace gltensor
