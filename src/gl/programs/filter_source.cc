#include "gl/programs/filter_source.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/entry_bytes.h"
#include "core/integers.h"
#include "gl/glsl/kernel_frame.h"
#include "shaders.h"

namespace gltensor::gl {
namespace {

Components components_of(std::string_view type) {
  if (type.starts_with('u')) return Components::unsigned_integer;
  return type.starts_with('i') ? Components::integer : Components::floating;
}

}  // namespace

FilterSource::FilterSource(const Capabilities& capabilities, Shaders shaders)
    : capabilities_(capabilities), shaders_(std::move(shaders)) {
  check_limits();
  for (std::size_t i = 0; i < interface().inputs.size(); ++i) {
    const glsl::Variable& input = interface().inputs[i];
    for (int element = 0; element < input.count; ++element) {
      slots_.push_back({input.element_name(element), i, element, input.used[element]});
    }
  }
}

void FilterSource::check_limits() const {
  // Drivers give an array a unit for each element up to the last that is read.
  std::int64_t units = 0;
  for (const glsl::Variable& input : interface().inputs) {
    units += input.used.rend() - std::find(input.used.rbegin(), input.used.rend(), true);
  }
  if (units > capabilities_.max_inputs) {
    fail(ErrorCode::limit_exceeded, "the shader reads {} inputs; this device's limit is {}", units,
         capabilities_.max_inputs);
  }
  for (const glsl::Variable& output : interface().outputs) {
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
  for (const glsl::Variable& output : interface().outputs) {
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
  for (std::size_t input = 0; input < interface().inputs.size(); ++input)
    specialization.inputs.push_back(takes_integers(interface().inputs[input]) ? glsl::InputForm{GLTexture::I32}
                                                                              : form_of(input, {}));
  return integers == 0 ? std::optional(specialization) : std::nullopt;
}

glsl::InputForm FilterSource::form_of(std::size_t input, std::span<const Texture* const> elements) const {
  const glsl::Variable& declared = interface().inputs[input];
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
  for (std::size_t input = 0; input < interface().inputs.size(); ++input) {
    specialization.inputs.push_back(form_of(input, inputs.first(interface().inputs[input].count)));
    inputs = inputs.subspan(interface().inputs[input].count);
  }
  specialization.outputs.clear();
  for (int location = 0; location < count_of(outputs); ++location) {
    const Storage& storage = outputs[location].texture->storage();
    const glsl::Variable* output = output_at(location);
    if (output || !may_skip_outputs) check_output(location, storage);
    specialization.outputs.push_back(!output || output->adapts() ? glsl::written_as(storage) : GLTexture::FP32);
  }
}

std::string FilterSource::key_for(const glsl::Specialization& specialization) const {
  if (shaders_.key.empty()) return "";
  EntryWriter key;
  key.add(shaders_.key, specialization.outputs);
  for (const auto& [type, is_array_texture, emulates_sampling, is_external, is_transformed] : specialization.inputs)
    key.add(type, is_array_texture, emulates_sampling, is_external, is_transformed);
  return key.take();
}

FilterSource kernel_source(const Capabilities& capabilities, KernelCode kernel, const glsl::Adaptations& adaptations) {
  FilterSource::Shaders shaders{glsl::interface_of(kernel)};
  const auto flags = std::bit_cast<std::array<bool, sizeof adaptations>>(adaptations);
  shaders.key = EntryWriter().add(generator_digest(), flags, kernel.key()).take();
  shaders.write = [kernel = std::move(kernel), adaptations](glsl::ShaderType type, const glsl::Interface& /*interface*/,
                                                            const glsl::Specialization& specialization) {
    return type == glsl::ShaderType::vertex ? std::string(shaders::kStockVertex)
                                            : glsl::framed(kernel, specialization, adaptations);
  };
  return {capabilities, std::move(shaders)};
}

}  // namespace gltensor::gl
