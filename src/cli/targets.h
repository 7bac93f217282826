// Devices that are not here: in the report of `gltensor info`, and by name.
#pragma once

#include <string>

#include "cli/report.h"
#include "gltensor/core/capabilities.h"

namespace gltensor::cli {

/// All but the extensions.
Report describe(const Capabilities& device);
/// `target` is a known GPU's name, or a file with such a report. Throws `unknown_name` or `bad_file`.
Capabilities find_target(const std::string& target);

}  // namespace gltensor::cli
