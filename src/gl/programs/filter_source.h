#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gl/glsl/specialize.h"
#include "gl/programs/geometry.h"
#include "gl/resources/framebuffers.h"
#include "gltensor/gl/filter.h"

namespace gltensor::gl {

/// A filter's shaders, parsed: what they declare, which textures they accept, and their text for each. It calls no GL.
class FilterSource {
 public:
  /// One sampler: an input, or an element of an array of them.
  struct Slot {
    std::string name;
    std::size_t input;
    int element;
    bool used;
  };

  FilterSource(const Capabilities& capabilities, std::string_view source, const Tags& tags,
               const FilterOptions& options = {}, glsl::ShaderType shader_type = glsl::ShaderType::fragment);

  /// A compute shader stands alone, where a fragment shader has a vertex shader.
  [[nodiscard]] glsl::ShaderType shader_type() const { return shader_type_; }
  [[nodiscard]] const glsl::Interface& interface() const { return interface_; }
  [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }
  [[nodiscard]] const Geometry::Attributes& attributes() const { return attributes_; }
  /// Whether a draw is sure to write every texel of its viewport.
  [[nodiscard]] bool covers_target() const { return !attributes_.quad && !interface_.discards; }
  /// Whether a vertex or a compute shader has inputs.
  [[nodiscard]] bool reads_outside_fragments() const { return reads_outside_fragments_; }

  /// Those whose locations follow each other from 0.
  [[nodiscard]] int count_outputs() const;
  /// Storages to check the source with: halves, or I32 for each output and then each input whose bit is set. Nothing if
  /// a bit is set past the last.
  [[nodiscard]] std::optional<glsl::Specialization> trial_specialization(std::uint64_t integers) const;
  /// `inputs` has a texture or null for each slot. Throws if the shader cannot take these textures.
  void find_specialization(std::span<const Texture* const> inputs, std::span<const Attachment> outputs,
                           bool may_skip_outputs, glsl::Specialization& specialization) const;
  [[nodiscard]] std::string text_for(glsl::ShaderType shader_type, const glsl::Specialization& specialization,
                                     const glsl::Library& library, glsl::Adaptations adaptations) const;

 private:
  void merge_vertex_interface(const FilterOptions& options);
  void check_compute();
  void check_limits() const;
  [[nodiscard]] glsl::InputForm form_of(std::size_t input, std::span<const Texture* const> elements) const;
  [[nodiscard]] const glsl::Variable* output_at(int location) const;
  void check_output(int location, const Storage& storage) const;

  const Capabilities& capabilities_;
  glsl::ShaderType shader_type_;
  glsl::Unit vertex_;
  glsl::Unit main_;
  glsl::Interface interface_;
  std::vector<Slot> slots_;
  bool reads_outside_fragments_ = false;
  Geometry::Attributes attributes_;
};

}  // namespace gltensor::gl
