// Turns the texture macros into plain GLSL for one combination of storages.
#pragma once

#include <map>
#include <string>

#include "gl/glsl/interface.h"
#include "gl/glsl/library.h"
#include "gl/glsl/preprocessor.h"

namespace gltensor::gl::glsl {

struct InputForm {
  GLTexture::Type type = GLTexture::FP16;
  bool is_array_texture = false;
  bool emulates_sampling = false;
  bool is_external = false;

  bool operator==(const InputForm&) const = default;
};

/// What a program is specialised for.
struct Variant {
  std::vector<InputForm> inputs;         ///< For each of the interface's inputs.
  std::vector<GLTexture::Type> outputs;  ///< For each location that is drawn to.

  bool operator==(const Variant&) const = default;
};

/// The `ivec3` uniform that carries an input's filter and wrap modes to emulated sampling, or a table's facts to
/// lookups.
std::string facts_uniform(std::size_t input);
/// The sampler type that suits a texture.
std::string sampler_type(const InputForm& form);

enum class Stage { vertex, fragment, compute };

struct Adaptations {
  bool checks_fetches = false;     ///< A `TEXTURE_LOAD` out of range gives NaN.
  bool keeps_samplers = false;     ///< No input that the code names can be optimised away.
  bool loads_by_sampling = false;  ///< Only for inputs that are all sampled with the nearest filter.
  bool rounds_by_packing = false;
};

/// The text for the driver.
std::string specialize(const Unit& unit, Stage stage, const Interface& interface, const Variant& variant,
                       const Library& library, Adaptations adaptations);

}  // namespace gltensor::gl::glsl
