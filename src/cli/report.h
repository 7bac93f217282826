#pragma once

#include <nlohmann/json.hpp>

#include "gltensor/core/shape.h"

namespace gltensor::cli {

using Report = nlohmann::ordered_json;

inline Report sizes_in(const Shape& shape) { return std::vector(shape.begin(), shape.end()); }

/// Prints one object: as JSON, or for people, with a line for each field and for each item of a list.
void print_report(const Report& report, bool as_json);

}  // namespace gltensor::cli
