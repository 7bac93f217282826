#include <valarray>

#include "c/handles.h"

namespace gltensor::c {
namespace {

struct FilterObject {
  using Handle = glt_filter;
  static constexpr HandleKind kKind{"filter"};

  GLFilter gl;
};

template <class T>
std::span<const T> components(const void* values, std::size_t count) {
  return list_of(static_cast<const T*>(values), count, "values");
}

void set_components(GLFilter& filter, const char* name, std::int32_t kind, const void* values, std::size_t count) {
  switch (choice(kind, GLT_UNIFORM_BOOL, "kind")) {
    case GLT_UNIFORM_FLOAT: return filter.set_uniform(name, components<float>(values, count));
    case GLT_UNIFORM_INT: return filter.set_uniform(name, components<int>(values, count));
    case GLT_UNIFORM_UINT: return filter.set_uniform(name, components<unsigned>(values, count));
    default: break;
  }
  const std::span words = components<int>(values, count);
  std::valarray<bool> flags(count);
  std::copy(words.begin(), words.end(), std::begin(flags));
  filter.set_uniform(name, std::span<const bool>(std::begin(flags), count));
}

}  // namespace
}  // namespace gltensor::c

using namespace gltensor;
using namespace gltensor::c;

glt_status glt_filter_create(glt_context* context, const char* source, const glt_filter_options* options,
                             glt_filter** filter) {
  return guarded([&] {
    glt_filter*& made = cleared(filter, "filter");
    const auto owner = find<ContextObject>(context);
    const glt_filter_options given = take_struct(options, "options");
    Tags tags;
    for (const glt_tag& tag : list_of(given.tags, given.tag_count, "tags"))
      tags[not_null(tag.name, "tags[].name")] = not_null(tag.value, "tags[].value");
    made = publish(std::make_shared<FilterObject>(
        FilterObject{GLFilter(owner->gl, given.name ? given.name : "filter", not_null(source, "source"), tags)}));
  });
}

glt_status glt_filter_destroy(glt_filter* filter) { return destroy<FilterObject>(filter); }

glt_status glt_filter_set_uniform(glt_filter* filter, const char* name, int32_t kind, const void* values,
                                  size_t count) {
  return guarded([&] {
    const auto object = find<FilterObject>(filter);
    set_components(object->gl, not_null(name, "name"), kind, values, count);
  });
}

glt_status glt_filter_set_block(glt_filter* filter, const char* name, const void* data, size_t bytes) {
  return guarded([&] {
    const auto object = find<FilterObject>(filter);
    object->gl.attach_uniform_buffer<std::byte>(not_null(name, "name"), [&](std::span<std::byte> block) {
      if (bytes != block.size())
        fail(ErrorCode::shape_mismatch, "block \"{}\" has {} bytes, but {} were given", name, block.size(), bytes);
      std::memcpy(block.data(), not_null(data, "data"), bytes);
    });
  });
}

glt_status glt_filter_run(glt_filter* filter, const glt_filter_input* inputs, size_t input_count,
                          glt_texture* const* outputs, size_t output_count) {
  return guarded([&] {
    const auto object = find<FilterObject>(filter);
    std::vector<std::shared_ptr<TextureObject>> held;
    const auto hold = [&](glt_texture* texture) -> GLTexture& {
      return *held.emplace_back(find<TextureObject>(texture))->gl;
    };
    std::vector<FilterInput> sources;
    for (const glt_filter_input& input : list_of(inputs, input_count, "inputs"))
      sources.push_back({not_null(input.name, "inputs[].name"), hold(input.texture)});
    std::vector<FilterOutput> targets;
    for (glt_texture* output : list_of(outputs, output_count, "outputs")) targets.emplace_back(hold(output));
    object->gl.run(sources, targets);
  });
}
