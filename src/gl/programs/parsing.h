#pragma once

#include "gl/programs/filter_source.h"

namespace gltensor::gl {

/// Shaders with texture macros, as users write them. Throws `bad_shader`, `unknown_name`, `unsupported` or
/// `limit_exceeded`.
FilterSource parse_filter(const Capabilities& capabilities, const glsl::Adaptations& adaptations,
                          std::string_view source, const Tags& tags, const FilterOptions& options = {},
                          glsl::ShaderType shader_type = glsl::ShaderType::fragment);

}  // namespace gltensor::gl
