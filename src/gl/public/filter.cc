#include "gl/public/access.h"
#include "gl/public/shader_calls.h"

namespace gltensor {
namespace {

/// Kept between runs, to spare each its allocations.
struct DrawLists {
  explicit DrawLists(gl::Device& /*device*/) {}

  std::vector<const gl::Texture*> slots;
  std::vector<gl::Attachment> targets;
};

/// Resolves a run's arguments, and gives them to `use` with the context current.
void with_draw(gl::Filter& filter, const std::vector<FilterInput>& inputs, const std::vector<FilterOutput>& outputs,
               const RunOptions& options, bool draws) {
  gl::in_name_of(filter, [&] {
    const gl::Current current(filter.device());
    auto& [slots, targets] = filter.device().service<DrawLists>();
    gl::resolve_inputs(filter, inputs, slots);
    targets.clear();
    for (const GLTexture& output : outputs) targets.push_back({gl::Access::texture(output).get()});
    const gl::Draw draw{.inputs = slots, .outputs = targets, .region = options.region};
    const gl::Filter::Command command = filter.prepare(draw);
    if (draws) filter.run(command, draw);
    filter.device().check("drawing");
  });
}

}  // namespace

GLFilter::GLFilter(GLContext& context, std::string_view name, std::string_view source, const Tags& tags,
                   const FilterOptions& options)
    : GLShader(gl::make_shader(context, gl::glsl::ShaderType::fragment, name, source, tags, options)) {}

void GLFilter::run(const std::vector<FilterInput>& inputs, const std::vector<FilterOutput>& outputs,
                   const RunOptions& options) {
  with_draw(*gl::Access::filter(*this), inputs, outputs, options, true);
}

void GLFilter::prepare(const std::vector<FilterInput>& inputs, const std::vector<FilterOutput>& outputs) {
  with_draw(*gl::Access::filter(*this), inputs, outputs, {}, false);
}

}  // namespace gltensor
