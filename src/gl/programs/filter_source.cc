#include "gl/programs/filter_source.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/integers.h"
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

Components components_of(std::string_view type) {
  if (type.starts_with('u')) return Components::unsigned_integer;
  return type.starts_with('i') ? Components::integer : Components::floating;
}

}  // namespace

FilterSource::FilterSource(const Capabilities& capabilities, std::string_view source, const Tags& tags,
                           const FilterOptions& options, glsl::ShaderType shader_type)
    : capabilities_(capabilities), shader_type_(shader_type) {
  if (shader_type == glsl::ShaderType::compute && capabilities.es_minor_version < 1) {
    fail(ErrorCode::unsupported, "compute shaders need OpenGL ES 3.1, and this context has ES 3.0{}",
         capabilities.profile == Profile::minimal ? " under the minimal profile" : "");
  }
  std::set<std::string> used_tags;
  main_ = glsl::preprocess(glsl::tokenize(source, tags, used_tags), capabilities);
  interface_ = glsl::read_interface(main_.code);
  if (shader_type == glsl::ShaderType::compute) {
    check_compute();
  } else if (options.vertex_shader.empty()) {
    vertex_ = glsl::preprocess(glsl::tokenize(shaders::kStockVertex, {}, used_tags), capabilities);
    vertex_.version = main_.version;
    attributes_ = {"a_position", "", false};
  } else {
    blame("vertex shader", [&] {
      vertex_ = glsl::preprocess(glsl::tokenize(options.vertex_shader, tags, used_tags), capabilities);
      merge_vertex_interface(options);
    });
  }
  for (const auto& [tag, value] : tags) {
    if (used_tags.count(tag) == 0)
      fail(ErrorCode::unknown_name, "the tag {0} has a value, but no $({0}) stands in the source", tag);
  }
  check_limits();
  for (std::size_t i = 0; i < interface_.inputs.size(); ++i) {
    const glsl::Variable& input = interface_.inputs[i];
    for (int element = 0; element < input.count; ++element) {
      slots_.push_back({input.element_name(element), i, element, input.used[element]});
    }
  }
}

void FilterSource::merge_vertex_interface(const FilterOptions& options) {
  const glsl::Interface vertex = glsl::read_interface(vertex_.code);
  if (!glsl::find(vertex.attributes, options.position_attribute)) {
    fail(ErrorCode::unknown_name,
         "it declares no attribute \"{}\"; set position_attribute to its name for the position",
         options.position_attribute);
  }
  attributes_ = {options.position_attribute, options.texcoord_attribute, true};
  reads_outside_fragments_ = !vertex.inputs.empty();
  merge(interface_.inputs, vertex.inputs);
  merge(interface_.uniforms, vertex.uniforms);
  merge(interface_.blocks, vertex.blocks);
}

void FilterSource::check_compute() {
  main_.version = std::max(main_.version, 310);
  reads_outside_fragments_ = !interface_.inputs.empty();
  if (!interface_.outputs.empty())
    fail(ErrorCode::bad_shader, "a compute shader has no outputs; write to a storage block");
  // These would reach whatever the host has bound.
  for (const glsl::Variable& uniform : interface_.uniforms) {
    const std::string& type = uniform.type;
    if (type == "atomic_uint" || type.starts_with("image") || type.starts_with("iimage") ||
        type.starts_with("uimage")) {
      fail(ErrorCode::unsupported, "uniform \"{}\" is an {}, which cannot be bound; use a storage block", uniform.name,
           type);
    }
  }
}

void FilterSource::check_limits() const {
  // Drivers give an array a unit for each element up to the last that is read.
  std::int64_t units = 0;
  for (const glsl::Variable& input : interface_.inputs) {
    units += input.used.rend() - std::find(input.used.rbegin(), input.used.rend(), true);
  }
  if (units > capabilities_.max_inputs) {
    fail(ErrorCode::limit_exceeded, "the shader reads {} inputs; this device's limit is {}", units,
         capabilities_.max_inputs);
  }
  for (const glsl::Variable& output : interface_.outputs) {
    if (output.location + output.count > capabilities_.max_outputs) {
      fail(ErrorCode::limit_exceeded, "output \"{}\" is at location {}; this device's limit is {} outputs", output.name,
           output.location + output.count - 1, capabilities_.max_outputs);
    }
    if (const glsl::Variable* first = output_at(output.location); first != &output) {
      fail(ErrorCode::bad_shader, R"(outputs "{}" and "{}" are both at location {})", first->name, output.name,
           output.location);
    }
  }
}

const glsl::Variable* FilterSource::output_at(int location) const {
  for (const glsl::Variable& output : interface_.outputs) {
    if (location >= output.location && location < output.location + output.count) return &output;
  }
  return nullptr;
}

int FilterSource::count_outputs() const {
  int count = 0;
  while (output_at(count)) ++count;
  return count;
}

std::optional<glsl::Specialization> FilterSource::trial_specialization(std::uint64_t integers) const {
  const auto takes_integers = [&](const glsl::Variable& variable) {
    return variable.adapts() && !variable.is_table && (std::exchange(integers, integers / 2) & 1) != 0;
  };
  const GLTexture::Type halves = renderable_type(GLTexture::FP16, capabilities_);
  glsl::Specialization specialization;
  while (const glsl::Variable* output = output_at(count_of(specialization.outputs))) {
    specialization.outputs.push_back(takes_integers(*output) ? GLTexture::I32
                                                             : (output->adapts() ? halves : GLTexture::FP32));
  }
  for (std::size_t input = 0; input < interface_.inputs.size(); ++input)
    specialization.inputs.push_back(takes_integers(interface_.inputs[input]) ? glsl::InputForm{GLTexture::I32}
                                                                             : form_of(input, {}));
  return integers == 0 ? std::optional(specialization) : std::nullopt;
}

glsl::InputForm FilterSource::form_of(std::size_t input, std::span<const Texture* const> elements) const {
  const glsl::Variable& declared = interface_.inputs[input];
  glsl::InputForm form{glsl::read_as(storage_of(renderable_type(GLTexture::FP16, capabilities_)))};
  const Texture* first = nullptr;
  for (int i = 0; i < count_of(elements); ++i) {
    const Texture* texture = elements[i];
    if (!texture) continue;
    if (declared.is_table && !texture->table()) {
      fail(ErrorCode::type_mismatch, "input \"{}\" is a LUT_INPUT, so it takes the texture of a GLLut",
           declared.element_name(i));
    }
    const bool emulates = declared.sampled && texture->emulates_sampling();
    if (declared.adapts()) {
      if (first && (&first->storage() != &texture->storage() || first->target() != texture->target())) {
        fail(ErrorCode::type_mismatch,
             "input \"{}\" is {} but an earlier element is {}; an array's elements share a storage",
             declared.element_name(i), texture->storage().name, first->storage().name);
      }
      first = texture;
      form = {glsl::read_as(texture->storage()), texture->is_array(), form.emulates_sampling || emulates,
              texture->is_external(), form.is_transformed || texture->transform().has_value()};
    } else if (declared.type !=
               glsl::sampler_type({texture->storage().type, texture->is_array(), false, texture->is_external()})) {
      fail(ErrorCode::type_mismatch, "input \"{}\" is a {}, which cannot read {}; declare it with TEXTURE_INPUT",
           declared.element_name(i), declared.type, texture->storage().name);
    } else if (emulates) {
      fail(ErrorCode::unsupported,
           "this device cannot filter and wrap input \"{}\" as its texture asks; use TEXTURE_INPUT and TEXTURE_SAMPLE",
           declared.element_name(i));
    }
  }
  return form;
}

void FilterSource::check_output(int location, const Storage& storage) const {
  const glsl::Variable* output = output_at(location);
  if (!output)
    fail(ErrorCode::invalid_argument, "output {0} was given, but the shader has none at location {0}", location);
  if (!output->adapts() && components_of(output->type) != storage.components) {
    fail(ErrorCode::type_mismatch, "output {} is {}, which the {} \"{}\" cannot write; declare it with TEXTURE_OUTPUT",
         location, storage.name, output->type, output->name);
  }
}

void FilterSource::find_specialization(std::span<const Texture* const> inputs, std::span<const Attachment> outputs,
                                       bool may_skip_outputs, glsl::Specialization& specialization) const {
  specialization.inputs.clear();
  for (std::size_t input = 0; input < interface_.inputs.size(); ++input) {
    specialization.inputs.push_back(form_of(input, inputs.first(interface_.inputs[input].count)));
    inputs = inputs.subspan(interface_.inputs[input].count);
  }
  specialization.outputs.clear();
  for (int location = 0; location < count_of(outputs); ++location) {
    const Storage& storage = outputs[location].texture->storage();
    const glsl::Variable* output = output_at(location);
    if (output || !may_skip_outputs) check_output(location, storage);
    specialization.outputs.push_back(!output || output->adapts() ? glsl::written_as(storage) : GLTexture::FP32);
  }
}

std::string FilterSource::text_for(glsl::ShaderType shader_type, const glsl::Specialization& specialization,
                                   const glsl::Library& library, glsl::Adaptations adaptations) const {
  return glsl::specialize(shader_type == glsl::ShaderType::vertex ? vertex_ : main_, shader_type, interface_,
                          specialization, library, adaptations);
}

}  // namespace gltensor::gl
