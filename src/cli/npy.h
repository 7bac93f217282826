// NumPy's .npy files.
#pragma once

#include <filesystem>
#include <string_view>

#include "gltensor/runtime/tensor.h"

namespace gltensor::cli {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// An array of any real dtype, byte order and axis order as a constant of `type`.
/// Throws `bad_file`, or `type_mismatch` for a value that would change by more than a float's rounding.
Tensor decode_npy(std::string_view bytes, DataType type);
void save_npy(const Tensor& x, const std::filesystem::path& path);

}  // namespace gltensor::cli
