#include "cli/known_gpus.h"

#include <array>

#include "core/format.h"

namespace gltensor::cli {
namespace {

/// What a plan depends on, of all that `gltensor info` reports. Each of these draws to halves and to floats.
struct Reported {
  std::string_view name;
  const char* renderer;
  int max_texture_size;
  int max_array_layers;
  int max_inputs;
  int max_outputs;
  int max_uniform_block_size;
  int uniform_offset_alignment;
};

// The phones' and the Raspberry Pi's are those of Mesa 26.1's drivers.
// clang-format off
constexpr std::array<Reported, 9> kReported{{
    {"v3d-4.2",     "V3D 4.2",              4096,  2048, 24, 4, 65536, 256},
    {"v3d-7.1",     "V3D 7.1",              4096,  2048, 24, 8, 65536, 256},
    {"mali-t860",   "Mali-T860 (Panfrost)", 16384, 2048, 32, 8, 65536, 16},
    {"mali-g52",    "Mali-G52 (Panfrost)",  16384, 2048, 32, 8, 65536, 16},
    {"mali-g57",    "Mali-G57 (Panfrost)",  16384, 2048, 32, 8, 65536, 16},
    {"adreno-530",  "FD530",                16384, 256,  16, 8, 65536, 64},
    {"adreno-630",  "FD630",                16384, 2048, 16, 8, 65536, 64},
    {"nvidia-h200", "NVIDIA H200",          32768, 2048, 32, 8, 65536, 256},
    {"llvmpipe",    "llvmpipe",             16384, 2048, 32, 8, 65536, 16},
}};
// clang-format on

Capabilities capabilities_of(const Reported& gpu) {
  Capabilities device;
  device.renderer = gpu.renderer;
  device.max_texture_size = gpu.max_texture_size;
  device.max_array_layers = gpu.max_array_layers;
  device.max_inputs = gpu.max_inputs;
  device.max_outputs = gpu.max_outputs;
  device.max_uniform_block_size = gpu.max_uniform_block_size;
  device.uniform_offset_alignment = gpu.uniform_offset_alignment;
  device.half_targets = device.float_targets = true;
  device.texture_barriers = gpu.name.starts_with("nvidia");
  return device;
}

}  // namespace

std::vector<KnownGpu> known_gpus() {
  Capabilities poorest;
  poorest.renderer = "any OpenGL ES 3.0 device";
  poorest.profile = Profile::minimal;
  std::vector<KnownGpu> gpus{{"minimal", poorest}};
  for (const Reported& gpu : kReported) gpus.push_back({gpu.name, capabilities_of(gpu)});
  return gpus;
}

std::string known_gpu_names() {
  std::vector<std::string_view> names;
  for (const KnownGpu& gpu : known_gpus()) names.push_back(gpu.name);
  return join(names);
}

}  // namespace gltensor::cli
