#include "gl/driver_traits.h"

namespace gltensor::gl {

DriverTraits traits_of(const Capabilities& capabilities) {
  const auto is = [&](const char* name) { return capabilities.renderer.find(name) != std::string::npos; };
  DriverTraits traits{.needs_live_samplers = is("NVIDIA")};
  if (capabilities.profile == Profile::minimal) return traits;

  if (is("llvmpipe") || is("softpipe") || is("NVIDIA") || is("Radeon") || is("Intel")) {
    // These draw straight to memory, and their watchdogs, if any, allow seconds.
    traits.tiled = false;
    traits.fast_outputs = 4;
    traits.work_per_submission = std::int64_t{1} << 32;
  }
  // Measured on Hopper: past this a convolution takes up to half as long again, and with several banks in one draw two
  // to four times as long.
  if (is("NVIDIA")) traits.weight_cache_bytes = 6144;
  return traits;
}

}  // namespace gltensor::gl
