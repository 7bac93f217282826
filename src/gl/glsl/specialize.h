// Turns the texture macros into plain GLSL for one combination of storages.
#pragma once

#include <map>
#include <string>

#include "core/storage.h"
#include "core/target.h"
#include "gl/glsl/interface.h"
#include "gl/glsl/library.h"
#include "gl/glsl/preprocessor.h"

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

/// What a program is specialised for.
struct Specialization {
  std::vector<InputForm> inputs;     ///< For each of the interface's inputs.
  std::vector<StorageType> outputs;  ///< For each location that is drawn to.

  bool operator==(const Specialization&) const = default;
};

/// The `ivec3` uniform that carries an input's filter and wrap modes to emulated sampling, or a table's parameters to
/// lookups. For a transformed input it is a `mat2x4`: each row of its matrix, and then a side of the frame.
std::string parameters_uniform(std::size_t input);
/// The sampler type that suits a texture.
std::string sampler_type(const InputForm& form);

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

/// The text for the driver.
std::string specialize(const Unit& unit, ShaderType shader_type, const Interface& interface,
                       const Specialization& specialization, const Library& library, Adaptations adaptations);

}  // namespace gltensor::gl::glsl
