// What is particular to TensorFlow Lite, apart from loading a `Model`. It is in the library `gltensor::model`.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gltensor {

/// The models inside a MediaPipe .task bundle, as `ModelOptions::member` takes them. Empty for any other file.
/// Throws `bad_file` or `limit_exceeded`.
[[nodiscard]] std::vector<std::string> bundled_models(const std::filesystem::path& file);

struct TfliteOperator {
  std::string name;
  bool is_custom = false;
};

/// Those that a model may have, sorted by name. Empty if the library was built without this reader.
[[nodiscard]] std::vector<TfliteOperator> tflite_operators();

}  // namespace gltensor
