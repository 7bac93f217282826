#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gltensor/core/rect.h"
#include "gltensor/gl/shader.h"

namespace gltensor {

struct FilterOptions {
  /// Replaces the stock vertex shader, and takes the same tags. It draws a quad.
  std::string vertex_shader{};
  /// Its `vec2` attribute that runs from -1 to 1 over the target.
  std::string position_attribute = "a_position";
  /// Its `vec2` attribute that runs from 0 to 1, if it has one.
  std::string texcoord_attribute = "a_texCoord";
};

struct RunOptions {
  /// Draws only here, and keeps the rest of the outputs. `v_texCoord` spans the region; `gl_FragCoord` does not move.
  std::optional<Rect> region{};
};

using FilterOutput = std::reference_wrapper<GLTexture>;

/// A GLSL ES 3.00 fragment shader that is drawn over its outputs. docs/filters.md describes the tags and macros.
class GLFilter : public GLShader {
 public:
  /// Compiles for `FP16` inputs and outputs. `name` appears in messages. Throws `unknown_name` for a tag with no value
  /// or a value with no tag, `limit_exceeded`, or `bad_shader` with the driver's log in the lines of `source`.
  GLFilter(GLContext& context, std::string_view name, std::string_view source, const Tags& tags = {},
           const FilterOptions& options = {});

  /// Draws the shader. Output `i` receives location `i`; outputs at the end may be left out. They all have one size.
  /// The first run with a new combination of storages compiles a program for it, unless `prepare` has.
  /// Throws `unknown_name`, `unbound`, `feedback_loop`, `shape_mismatch`, `type_mismatch`, `limit_exceeded`,
  /// `wrong_context`, `invalid_argument`, or `unsupported` for an output that is not renderable.
  void run(const std::vector<FilterInput>& inputs, const std::vector<FilterOutput>& outputs,
           const RunOptions& options = {});
  /// Checks and compiles all that `run` would for textures like these, and draws nothing.
  void prepare(const std::vector<FilterInput>& inputs, const std::vector<FilterOutput>& outputs);
};

}  // namespace gltensor
