#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gltensor/core/capabilities.h"

namespace gltensor::cli {

struct KnownGpu {
  std::string_view name;
  Capabilities capabilities;
};

/// The first is the poorest conformant device.
std::vector<KnownGpu> known_gpus();
std::string known_gpu_names();

}  // namespace gltensor::cli
