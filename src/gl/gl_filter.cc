#include <optional>
#include <utility>

#include "core/integers.h"
#include "gl/access.h"
#include "gl/filter.h"

namespace gltensor {
namespace {

/// Runs `action`, and names the filter in any error.
template <class Action>
void as_filter(std::string_view name, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    fail(error.code(), "filter \"{}\": {}", name, error.what());
  }
}

/// Kept between runs, to spare each its allocations.
struct DrawLists {
  explicit DrawLists(gl::Device& /*device*/) {}

  std::vector<const gl::Texture*> slots;
  std::vector<gl::Target> targets;
};

/// Resolves a run's arguments, and gives them to `use` with the context current.
void with_draw(gl::Filter& filter, const std::vector<FilterInput>& inputs, const std::vector<FilterOutput>& outputs,
               const RunOptions& options, void (gl::Filter::*use)(const gl::Draw&)) {
  as_filter(filter.name(), [&] {
    const gl::Current current(filter.device());
    if (const int limit = filter.device().capabilities().max_inputs; count_of(inputs) > limit) {
      fail(ErrorCode::limit_exceeded, "{} inputs were given; this device's limit is {}", inputs.size(), limit);
    }
    auto& [slots, targets] = filter.device().service<DrawLists>();
    slots.assign(filter.source().slots().size(), nullptr);
    for (const FilterInput& input : inputs) {
      const gl::Texture*& slot = slots[filter.slot(input.name)];
      if (slot) fail(ErrorCode::invalid_argument, "input \"{}\" was given twice", input.name);
      slot = gl::Access::texture(input.texture).get();
    }
    targets.clear();
    for (const GLTexture& output : outputs) targets.push_back({gl::Access::texture(output).get()});
    (filter.*use)({.inputs = slots, .outputs = targets, .region = options.region});
    filter.device().check("drawing");
  });
}

}  // namespace

GLFilter::GLFilter(GLContext& context, std::string_view name, std::string_view source, const Tags& tags,
                   const FilterOptions& options) {
  as_filter(name, [&] {
    gl::Device& device = *gl::Access::device(context);
    const gl::Current current(device);
    auto filter = std::make_unique<gl::Filter>(device, name, source, tags, options);
    filter->compile_default();
    // Its programs are then all freed with one switch of context.
    filter_.reset(filter.release(), [](gl::Filter* doomed) {
      doomed->device().defer([owner = std::shared_ptr<gl::Filter>(doomed)](gl::Device& /*device*/) {});
    });
  });
}

GLFilter::GLFilter(GLFilter&& other) noexcept = default;
GLFilter& GLFilter::operator=(GLFilter&& other) noexcept = default;
GLFilter::~GLFilter() = default;

const std::string& GLFilter::name() const { return gl::Access::filter(*this)->name(); }

void GLFilter::set_values(std::string_view name, detail::ValueKind kind, const void* values, std::size_t count) {
  gl::Filter& filter = *gl::Access::filter(*this);
  as_filter(filter.name(), [&] { filter.uniforms().set(name, kind, values, count); });
}

void GLFilter::fill_block(std::string_view name, detail::ValueKind kind, std::size_t element_size,
                          const std::function<void(std::span<std::byte>)>& fill) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the callback may move or destroy this object
  const std::shared_ptr<gl::Filter> filter = gl::Access::filter(*this);
  std::optional<std::vector<std::byte>> contents;
  as_filter(filter->name(), [&] { contents = filter->blocks().contents(name, kind, element_size); });
  if (!contents) return;
  fill(*contents);
  filter->blocks().set_contents(name, std::move(*contents));
}

void GLFilter::run(const std::vector<FilterInput>& inputs, const std::vector<FilterOutput>& outputs,
                   const RunOptions& options) {
  with_draw(*gl::Access::filter(*this), inputs, outputs, options, &gl::Filter::run);
}

void GLFilter::prepare(const std::vector<FilterInput>& inputs, const std::vector<FilterOutput>& outputs) {
  with_draw(*gl::Access::filter(*this), inputs, outputs, {}, &gl::Filter::prepare);
}

}  // namespace gltensor
