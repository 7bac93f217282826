#pragma once

#include <filesystem>
#include <string_view>

#include "onnx/program.h"
#include "onnx/tensor_reader.h"

namespace gltensor::onnx {

// These throw as `Model::load` does.
Program load_program(std::string_view bytes, const DataFolder& folder, const Limits& limits = {});
Program load_program(const std::filesystem::path& file, const std::filesystem::path& data_folder = {});

}  // namespace gltensor::onnx
