#pragma once

#include <optional>
#include <string_view>

#include "model/network.h"

namespace gltensor::tflite {

inline bool is_model(std::string_view bytes) { return bytes.size() >= 8 && bytes.substr(4).starts_with("TFL3"); }

/// The file itself if it is a model, a member if it is a bundle, and otherwise nothing. `member` may be empty where
/// there is no choice. Throws as `Model::load` does, as does the next.
std::optional<std::string_view> model_in(std::string_view bytes, std::string_view member);
model::Network load_network(std::string_view bytes, const model::Limits& limits = {});

}  // namespace gltensor::tflite
