#include "cli/targets.h"

#include <filesystem>

#include "cli/known_gpus.h"
#include "core/files.h"
#include "core/format.h"
#include "core/lines.h"
#include "core/target.h"

namespace gltensor::cli {
namespace {

/// Calls `visit(name, field, is_needed)` for each field of a report, in order. One that is not needed has a default.
template <class Device, class Visit>
void for_each_capability(Device& device, const Visit& visit) {
  visit("es_minor_version", device.es_minor_version, false);
  visit("max_texture_size", device.max_texture_size, true);
  visit("max_array_layers", device.max_array_layers, true);
  visit("max_inputs", device.max_inputs, true);
  visit("max_outputs", device.max_outputs, true);
  visit("max_uniform_blocks", device.max_uniform_blocks, true);
  visit("max_uniform_block_size", device.max_uniform_block_size, true);
  visit("uniform_offset_alignment", device.uniform_offset_alignment, false);
  visit("max_uniform_vectors", device.max_uniform_vectors, false);
  visit("half_targets", device.half_targets, true);
  visit("float_targets", device.float_targets, true);
  visit("lossy_halves", device.lossy_halves, false);
  visit("rounds_halves", device.rounds_halves, false);
  visit("float_filtering", device.float_filtering, false);
  visit("border_clamp", device.border_clamp, false);
  visit("gpu_timers", device.gpu_timers, false);
  visit("program_binaries", device.program_binaries, false);
  visit("egl_images", device.egl_images, false);
  visit("external_textures", device.external_textures, false);
  visit("texture_barriers", device.texture_barriers, false);
}

bool suits(const Report& value, const std::string& /*field*/) { return value.is_string(); }
bool suits(const Report& value, bool /*field*/) { return value.is_boolean(); }
bool suits(const Report& value, int /*field*/) {
  return value.is_number_unsigned() && value.get<std::uint64_t>() <= INT32_MAX;
}

Capabilities parse_report(std::string_view bytes) {
  Report report;
  try {
    report = Report::parse(as_text(bytes));
  } catch (const Report::exception& error) {
    fail(ErrorCode::bad_file, "it is not what `gltensor info --json` prints: {}", escaped(error.what()));
  }
  const auto read = [&](const char* name, auto& field, bool is_needed) {
    const auto found = report.find(name);
    if (found == report.end() && is_needed)
      fail(ErrorCode::bad_file, "it is not what `gltensor info --json` prints: it has no {}", name);
    if (found == report.end()) return;
    if (!suits(*found, field)) fail(ErrorCode::bad_file, "its {} is a {} that no device has", name, found->type_name());
    found->get_to(field);
  };
  Capabilities device;
  std::string profile;
  read("renderer", device.renderer, true);
  read("vendor", device.vendor, false);
  read("version", device.version, false);
  read("profile", profile, true);
  if (!profile_named(profile))
    fail(ErrorCode::bad_file, "its profile is {}, and not native, minimal or webgl", in_quotes(profile));
  device.profile = *profile_named(profile);
  for_each_capability(device, read);
  return device;
}

}  // namespace

Report describe(const Capabilities& device) {
  Report report{{"renderer", device.renderer},
                {"vendor", device.vendor},
                {"version", device.version},
                {"profile", to_string(device.profile)}};
  for_each_capability(device, [&](const char* name, const auto& field, bool /*is_needed*/) { report[name] = field; });
  return report;
}

Capabilities find_target(const std::string& target) {
  for (const KnownGpu& gpu : known_gpus()) {
    if (gpu.name == target) return gpu.capabilities;
  }
  if (std::error_code ignored; !std::filesystem::exists(target, ignored)) {
    fail(ErrorCode::unknown_name, "--target {} is no file, and none of {}", in_quotes(target), known_gpu_names());
  }
  constexpr std::uint64_t kLargestReport = 1 << 20;
  return blame(target, [&] { return parse_report(read_file(target, kLargestReport)); });
}

}  // namespace gltensor::cli
