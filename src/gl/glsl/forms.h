// What a program is specialised for, and the GLSL that reads and writes each storage.
#pragma once

#include <string>
#include <vector>

#include "core/storage.h"
#include "core/target.h"

namespace gltensor::gl::glsl {

struct InputForm {
  StorageType type = StorageType::FP16;
  bool is_array_texture = false;
  bool emulates_sampling = false;
  bool is_external = false;
  bool is_transformed = false;  ///< An external texture that is read through its matrix.

  bool operator==(const InputForm&) const = default;
};

// Storages that take the same shader text share a program, under the name of FP32.
StorageType read_as(const Storage& storage);
StorageType written_as(const Storage& storage);

struct Specialization {
  std::vector<InputForm> inputs;     ///< For each of the interface's inputs.
  std::vector<StorageType> outputs;  ///< For each location that is drawn to.

  bool operator==(const Specialization&) const = default;
};

enum class ShaderType { vertex, fragment, compute };

struct Adaptations {
  bool checks_fetches = false;     ///< A `TEXTURE_LOAD` out of range gives NaN.
  bool keeps_samplers = false;     ///< No input that the code names can be optimised away.
  bool loads_by_sampling = false;  ///< Only for inputs that are all sampled with the nearest filter.
  bool rounds_by_packing = false;
  bool saturates_halves = false;  ///< A finite value that is too large for a half is stored as the largest.
  bool target_rounds = false;     ///< A write to RGBA16F is known to round to the nearest half.
  bool target_truncates = false;  ///< A write to RGBA16F is known to truncate, and so to saturate.
};

/// Those that suit any shader.
Adaptations adaptations_for(const DriverTraits& traits, bool debug);
/// Those for the kernels of plans.
Adaptations kernel_adaptations(const DriverTraits& traits, bool debug);

/// The `ivec3` uniform that carries an input's filter and wrap modes to emulated sampling, or a table's parameters to
/// lookups. For a transformed input it is a `mat2x4`: each row of its matrix, and then a side of the frame.
std::string parameters_uniform(std::size_t input);
/// The sampler type that suits a texture.
std::string sampler_type(const InputForm& form);
/// That, with "uniform" and a precision. Packed values need every bit, whatever `is_half` says.
std::string sampler_declaration(const InputForm& form, bool is_half);
/// What stands for `texelFetch`.
std::string_view fetch_function(const InputForm& form, const Adaptations& adaptations);
/// The type of the values that a storage holds.
std::string_view value_type(StorageType type);
/// The colour that stores `value`.
std::string encoded(const Storage& storage, const std::string& value, const Adaptations& adaptations);
/// The `#version` line, and the extension that the inputs need, if any.
std::string first_lines(int version, const Specialization& specialization);

}  // namespace gltensor::gl::glsl
