#include "gl/programs/parsing.h"

#include <algorithm>
#include <set>
#include <utility>

#include "gl/glsl/specialize.h"
#include "shaders.h"

namespace gltensor::gl {
namespace {

/// Adds the vertex shader's variables to the fragment shader's; one that both declare is the same variable.
void merge(std::vector<glsl::Variable>& into, const std::vector<glsl::Variable>& more) {
  for (const glsl::Variable& variable : more) {
    const glsl::Variable* known = glsl::find(into, variable.name);
    if (!known) {
      into.push_back(variable);
      continue;
    }
    glsl::Variable& same = into[known - into.data()];
    same.sampled = same.sampled || variable.sampled;
    for (int i = 0; i < std::min(same.count, variable.count); ++i) same.used[i] = same.used[i] || variable.used[i];
  }
}

void add_vertex_interface(const glsl::Unit& unit, const FilterOptions& options, FilterSource::Shaders& shaders) {
  const glsl::Interface vertex = glsl::read_interface(unit.code);
  if (!glsl::find(vertex.attributes, options.position_attribute)) {
    fail(ErrorCode::unknown_name,
         "it declares no attribute \"{}\"; set position_attribute to its name for the position",
         options.position_attribute);
  }
  shaders.attributes = {options.position_attribute, options.texcoord_attribute, true};
  shaders.reads_outside_fragments = !vertex.inputs.empty();
  merge(shaders.interface.inputs, vertex.inputs);
  merge(shaders.interface.uniforms, vertex.uniforms);
  merge(shaders.interface.blocks, vertex.blocks);
}

void check_compute(const glsl::Interface& interface) {
  if (!interface.outputs.empty())
    fail(ErrorCode::bad_shader, "a compute shader has no outputs; write to a storage block");
  // These would reach whatever the host has bound.
  for (const glsl::Variable& uniform : interface.uniforms) {
    const std::string& type = uniform.type;
    if (type == "atomic_uint" || type.starts_with("image") || type.starts_with("iimage") ||
        type.starts_with("uimage")) {
      fail(ErrorCode::unsupported, "uniform \"{}\" is an {}, which cannot be bound; use a storage block", uniform.name,
           type);
    }
  }
}

}  // namespace

FilterSource parse_filter(const Capabilities& capabilities, const glsl::Adaptations& adaptations,
                          std::string_view source, const Tags& tags, const FilterOptions& options,
                          glsl::ShaderType shader_type) {
  if (shader_type == glsl::ShaderType::compute && capabilities.es_minor_version < 1) {
    fail(ErrorCode::unsupported, "compute shaders need OpenGL ES 3.1, and this context has ES 3.0{}",
         capabilities.profile == Profile::minimal ? " under the minimal profile" : "");
  }
  std::set<std::string> used_tags;
  const auto read = [&](std::string_view code) {
    return glsl::preprocess(glsl::tokenize(code, tags, used_tags), capabilities);
  };
  glsl::Unit main = read(source);
  glsl::Unit vertex;
  FilterSource::Shaders shaders{.interface = glsl::read_interface(main.code), .type = shader_type};
  if (shader_type == glsl::ShaderType::compute) {
    check_compute(shaders.interface);
    main.version = std::max(main.version, 310);
    shaders.reads_outside_fragments = !shaders.interface.inputs.empty();
  } else if (options.vertex_shader.empty()) {
    vertex = read(shaders::kStockVertex);
    vertex.version = main.version;
  } else {
    blame("vertex shader", [&] { add_vertex_interface(vertex = read(options.vertex_shader), options, shaders); });
  }
  for (const auto& [tag, value] : tags) {
    if (used_tags.count(tag) == 0)
      fail(ErrorCode::unknown_name, "the tag {0} has a value, but no $({0}) stands in the source", tag);
  }
  shaders.write = [main = std::move(main), vertex = std::move(vertex), adaptations](
                      glsl::ShaderType type, const glsl::Interface& interface, const glsl::Specialization& wanted) {
    return glsl::specialize(type == glsl::ShaderType::vertex ? vertex : main, type, interface, wanted, adaptations);
  };
  return {capabilities, std::move(shaders)};
}

}  // namespace gltensor::gl
