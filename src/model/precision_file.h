// The layers of a model that stay in float32, as text. docs/precision.md has the format.
#pragma once

#include <filesystem>

#include "model/recording.h"

namespace gltensor::model {

/// Throws `bad_file`, and `unknown_name` for a layer that the network lacks.
LayerSet parse_precision_file(std::string_view bytes, const Network& network);
LayerSet load_precision_file(const std::filesystem::path& file, const Network& network);

}  // namespace gltensor::model
