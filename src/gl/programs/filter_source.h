#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/kernel_code.h"
#include "gl/glsl/forms.h"
#include "gl/glsl/interface.h"
#include "gl/programs/geometry.h"
#include "gl/resources/framebuffers.h"
#include "gltensor/gl/filter.h"

namespace gltensor::gl {

/// A filter's shaders: what they declare, which textures they accept, and their text for each. It calls no GL.
class FilterSource {
 public:
  /// One sampler: an input, or an element of an array of them.
  struct Slot {
    std::string name;
    std::size_t input;
    int element;
    bool used;
  };

  struct Shaders {
    glsl::Interface interface;
    /// The driver's text for one of them.
    std::function<std::string(glsl::ShaderType, const glsl::Interface&, const glsl::Specialization&)> write{};
    glsl::ShaderType type = glsl::ShaderType::fragment;
    Geometry::Attributes attributes{"a_position", "", false};
    bool reads_outside_fragments = false;
    std::string key{};  ///< If it is set, it stands for all that `write` depends on but a specialization.
  };

  /// Throws `limit_exceeded` for more inputs or outputs than the device has.
  FilterSource(const Capabilities& capabilities, Shaders shaders);

  /// A compute shader stands alone, where a fragment shader has a vertex shader.
  [[nodiscard]] glsl::ShaderType shader_type() const { return shaders_.type; }
  [[nodiscard]] const glsl::Interface& interface() const { return shaders_.interface; }
  [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }
  [[nodiscard]] const Geometry::Attributes& attributes() const { return shaders_.attributes; }
  /// Whether a draw is sure to write every texel of its viewport.
  [[nodiscard]] bool covers_target() const { return !attributes().quad && !interface().discards; }
  /// Whether a vertex or a compute shader has inputs.
  [[nodiscard]] bool reads_outside_fragments() const { return shaders_.reads_outside_fragments; }

  /// Those whose locations follow each other from 0.
  [[nodiscard]] int count_outputs() const;
  /// Storages to check the source with: halves, or I32 for each output and then each input whose bit is set. Nothing if
  /// a bit is set past the last.
  [[nodiscard]] std::optional<glsl::Specialization> trial_specialization(std::uint64_t integers) const;
  /// `inputs` has a texture or null for each slot. Throws if the shader cannot take these textures.
  void find_specialization(std::span<const Texture* const> inputs, std::span<const Attachment> outputs,
                           bool may_skip_outputs, glsl::Specialization& specialization) const;
  [[nodiscard]] std::string text_for(glsl::ShaderType shader_type, const glsl::Specialization& specialization) const {
    return shaders_.write(shader_type, interface(), specialization);
  }
  /// What stands for those texts in the cache folder, or nothing if only they can.
  [[nodiscard]] std::string key_for(const glsl::Specialization& specialization) const;

 private:
  void check_limits() const;
  [[nodiscard]] glsl::InputForm form_of(std::size_t input, std::span<const Texture* const> elements) const;
  [[nodiscard]] const glsl::Variable* output_at(int location) const;
  void check_output(int location, const Storage& storage) const;

  const Capabilities& capabilities_;
  Shaders shaders_;
  std::vector<Slot> slots_;
};

/// One of our own kernels.
FilterSource kernel_source(const Capabilities& capabilities, KernelCode kernel, const glsl::Adaptations& adaptations);

}  // namespace gltensor::gl
