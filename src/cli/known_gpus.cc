#include "cli/known_gpus.h"

#include "core/format.h"

namespace gltensor::cli {

std::vector<KnownGpu> known_gpus() {
  return {{"minimal",
           {.vendor = "",
            .renderer = "any OpenGL ES 3.0 device",
            .version = "",
            .profile = Profile::minimal,
            .extensions = {}}}};
}

std::string known_gpu_names() {
  std::vector<std::string_view> names;
  for (const KnownGpu& gpu : known_gpus()) names.push_back(gpu.name);
  return join(names);
}

}  // namespace gltensor::cli
