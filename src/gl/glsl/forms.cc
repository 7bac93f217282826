#include "gl/glsl/forms.h"

#include <algorithm>

#include "core/format.h"

namespace gltensor::gl::glsl {

StorageType read_as(const Storage& storage) {
  return storage.components == Components::floating ? StorageType::FP32 : storage.type;
}
StorageType written_as(const Storage& storage) { return storage.encode.empty() ? read_as(storage) : storage.type; }

Adaptations adaptations_for(const DriverTraits& traits, bool debug) {
  return {
      .checks_fetches = debug, .keeps_samplers = traits.needs_live_samplers, .rounds_by_packing = traits.packs_halves};
}

Adaptations kernel_adaptations(const DriverTraits& traits, bool debug) {
  Adaptations adaptations = adaptations_for(traits, debug);
  // A kernel's inputs all have the nearest filter.
  adaptations.loads_by_sampling = traits.samples_faster;
  adaptations.saturates_halves = true;
  adaptations.target_truncates = traits.truncates_halves;
  adaptations.target_rounds = traits.rounds_halves;
  return adaptations;
}

std::string parameters_uniform(std::size_t input) { return text("gt_parameters{}", input); }

std::string sampler_type(const InputForm& form) {
  if (form.is_external) return "samplerExternalOES";
  const Components components = storage_of(form.type).components;
  const char* prefix = components == Components::floating ? "" : (components == Components::integer ? "i" : "u");
  return text("{}sampler2D{}", prefix, form.is_array_texture ? "Array" : "");
}

std::string sampler_declaration(const InputForm& form, bool is_half) {
  const bool holds_floats = storage_of(form.type).components == Components::floating;
  return text("uniform {} {}", is_half && holds_floats ? "mediump" : "highp", sampler_type(form));
}

std::string_view fetch_function(const InputForm& form, const Adaptations& adaptations) {
  if (form.is_external) return "texelFetch";
  if (adaptations.checks_fetches) return "gt_checked_fetch";
  return adaptations.loads_by_sampling ? "gt_sampled_fetch" : "texelFetch";
}

std::string_view value_type(StorageType type) { return type == StorageType::I32 ? "ivec4" : "vec4"; }

std::string encoded(const Storage& storage, const std::string& value, const Adaptations& adaptations) {
  const bool saturates = storage.value_type == DataType::float16 && adaptations.saturates_halves;
  if (storage.type == StorageType::FP16 && saturates && adaptations.target_rounds)
    return text("gt_saturate_half({})", value);
  if (storage.type == StorageType::FP16 && saturates)
    return text("{}({})", adaptations.target_truncates ? "gt_round_before_truncating" : "gt_round_saturated", value);
  const bool packs = storage.type == StorageType::FP16 && adaptations.rounds_by_packing;
  return text("{}({})", packs ? "gt_round_by_packing" : storage.encode,
              saturates ? text("gt_saturate_half({})", value) : value);
}

std::string first_lines(int version, const Specialization& specialization) {
  const bool has_external = std::any_of(specialization.inputs.begin(), specialization.inputs.end(),
                                        [](const InputForm& form) { return form.is_external; });
  return text("#version {} es\n{}", version,
              has_external ? "#extension GL_OES_EGL_image_external_essl3 : require\n" : "");
}

}  // namespace gltensor::gl::glsl
