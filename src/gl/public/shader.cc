#include <optional>
#include <utility>

#include "core/integers.h"
#include "gl/programs/parsing.h"
#include "gl/public/access.h"
#include "gl/public/shader_calls.h"

namespace gltensor {

std::shared_ptr<gl::Filter> gl::make_shader(GLContext& context, glsl::ShaderType shader_type, std::string_view name,
                                            std::string_view source, const Tags& tags, const FilterOptions& options) {
  return in_name_of(shader_type, name, [&] {
    Device& device = *Access::device(context);
    const Current current(device);
    auto filter = std::make_unique<Filter>(
        device, name,
        parse_filter(device.capabilities(), glsl::adaptations_for(device.traits(), device.debug()), source, tags,
                     options, shader_type));
    if (!device.polls_programs()) filter->compile_default();
    return share_on(device, std::move(filter));
  });
}

void gl::resolve_inputs(const Filter& filter, const std::vector<FilterInput>& inputs,
                        std::vector<const Texture*>& slots) {
  if (const int limit = filter.device().capabilities().max_inputs; count_of(inputs) > limit) {
    fail(ErrorCode::limit_exceeded, "{} inputs were given; this device's limit is {}", inputs.size(), limit);
  }
  slots.assign(filter.source().slots().size(), nullptr);
  for (const FilterInput& input : inputs) {
    const Texture*& slot = slots[filter.slot(input.name)];
    if (slot) fail(ErrorCode::invalid_argument, "input \"{}\" was given twice", input.name);
    slot = Access::texture(input.texture).get();
  }
}

GLShader::GLShader(std::shared_ptr<gl::Filter> filter) : filter_(std::move(filter)) {}
GLShader::GLShader(GLShader&& other) noexcept = default;
GLShader& GLShader::operator=(GLShader&& other) noexcept = default;
GLShader::~GLShader() = default;

const std::string& GLShader::name() const { return gl::Access::filter(*this)->name(); }

void GLShader::set_values(std::string_view name, detail::ValueKind kind, const void* values, std::size_t count) {
  gl::Filter& filter = *gl::Access::filter(*this);
  gl::in_name_of(filter, [&] { filter.uniforms().set(name, kind, values, count); });
}

void GLShader::fill_block(std::string_view name, detail::ValueKind kind, std::size_t element_size,
                          const std::function<void(std::span<std::byte>)>& fill) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the callback may move or destroy this object
  const std::shared_ptr<gl::Filter> filter = gl::Access::filter(*this);
  auto contents = gl::in_name_of(*filter, [&] {
    // Only a linked program knows the sizes of its blocks.
    if (filter->device().polls_programs()) {
      const gl::Current current(filter->device());
      filter->compile_default();
    }
    return filter->blocks().contents(name, kind, element_size);
  });
  if (!contents) return;
  fill(*contents);
  filter->blocks().set_contents(name, std::move(*contents));
}

}  // namespace gltensor
