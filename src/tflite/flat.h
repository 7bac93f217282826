// FlatBuffers as TensorFlow Lite uses them.
#pragma once

#include <map>

#include "flat/table.h"
#include "model/limits.h"

namespace gltensor::tflite {

using flat::Table;

using Settings = std::map<std::string, std::vector<double>, std::less<>>;
/// A FlexBuffer's map of numbers and lists of them. Any other value is an empty list.
Settings read_flex_map(std::string_view bytes, Allowance& entries);

}  // namespace gltensor::tflite
