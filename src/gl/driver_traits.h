// What gltensor knows of particular drivers. No other file looks at a renderer's name.
#pragma once

#include <cstdint>

#include "gltensor/gl/capabilities.h"

namespace gltensor::gl {

/// The defaults are the cautious ones, for a driver that we do not know.
struct DriverTraits {
  /// A tile-based GPU loads a target's old contents unless it is told that they are not needed.
  bool tiled = true;
  /// Render targets that are worth writing at once. Tilers keep only about 128 bits a pixel on chip.
  int fast_outputs = 2;
  /// Multiply-adds between submissions. V3D resets a job after 500 ms, and does a few billion a second.
  std::int64_t work_per_submission = std::int64_t{1} << 28;
  /// If not 0, weights cost nothing to read while a draw has at most this many and all its fragments read the same
  /// ones.
  int weight_cache_bytes = 0;
  /// NVIDIA's driver (580) can crash in a draw if the compiler has proved a fetch useless, as in x - x for integers.
  bool needs_live_samplers = false;
};

DriverTraits traits_of(const Capabilities& capabilities);

}  // namespace gltensor::gl
