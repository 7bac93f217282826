#pragma once

#include <nlohmann/json.hpp>

namespace gltensor::cli {

using Report = nlohmann::ordered_json;

/// Prints one object: as JSON, or for people, with a line for each field and for each item of a list.
void print_report(const Report& report, bool as_json);

}  // namespace gltensor::cli
