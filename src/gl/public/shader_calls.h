// What the public calls of filters and compute kernels share.
#pragma once

#include "gl/programs/filter.h"

namespace gltensor::gl {

/// Runs `action`, and names the shader in any error.
template <class Action>
auto in_name_of(glsl::ShaderType shader_type, std::string_view name, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    fail(error.code(), "{} \"{}\": {}", shader_type == glsl::ShaderType::compute ? "kernel" : "filter", name,
         error.what());
  }
}
template <class Action>
auto in_name_of(const Filter& filter, const Action& action) {
  return in_name_of(filter.source().shader_type(), filter.name(), action);
}

/// Compiled for the default storages.
std::shared_ptr<Filter> make_shader(GLContext& context, glsl::ShaderType shader_type, std::string_view name,
                                    std::string_view source, const Tags& tags, const FilterOptions& options);
/// Gives `slots` a texture or null for each of the shader's.
void resolve_inputs(const Filter& filter, const std::vector<FilterInput>& inputs, std::vector<const Texture*>& slots);

}  // namespace gltensor::gl
