#include <nanobind/stl/map.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "arrays.h"

namespace gltensor::python {
namespace {

struct Filter {
  ContextPtr context;
  GLFilter gl;
};

GLTexture::Type storage_named(std::string_view name) {
  for (int i = 0; i <= GLTexture::I32; ++i) {
    if (const auto type = static_cast<GLTexture::Type>(i); to_string(type) == name) return type;
  }
  throw Error(ErrorCode::invalid_argument, "there is no such storage");
}

std::shared_ptr<Texture> make_texture(const ContextPtr& context, const std::string& storage, int width, int height,
                                      unsigned name, bool is_linear, int wrap) {
  const GLTexture::Type type = storage_named(storage);
  const TextureOptions options{.filter = is_linear ? TextureFilter::linear : TextureFilter::nearest,
                               .wrap = static_cast<TextureWrap>(wrap)};
  return context->call([&](GLContext& gl) {
    return make_guarded<Texture>(context, name == 0 ? GLPlainTexture(gl, type, width, height, options)
                                                    : GLPlainTexture::wrap(gl, name, type, width, height, options));
  });
}

nb::ndarray<nb::numpy> read_texture(const Texture& texture) {
  std::optional<OutputArray> texels;
  const auto copy_rows = [&](const ConstTexelView& view) {
    std::byte* to = texels.emplace(Shape{view.height, view.width, view.channels}, view.type).bytes().data();
    const std::size_t texel = size_of(view.type) * view.channels;
    for (int y = 0; y < view.height; ++y)
      std::memcpy(to + texel * view.width * y, static_cast<const std::byte*>(view.data) + texel * view.stride * y,
                  texel * view.width);
  };
  texture.context->call([&](GLContext& /*gl*/) { texture.gl.map_read(copy_rows); });
  return texels->release();
}

template <class T>
void set_components(Filter& filter, const std::string& name,
                    const nb::ndarray<const T, nb::c_contig, nb::device::cpu>& values) {
  filter.context->call(
      [&](GLContext& /*gl*/) { filter.gl.set_uniform(name, std::span(values.data(), values.size())); });
}

void set_block(Filter& filter, const std::string& name, const nb::bytes& bytes) {
  const std::string_view given(bytes.c_str(), bytes.size());
  const auto fill = [&](std::span<std::byte> block) {
    if (block.size() != given.size()) {
      throw Error(ErrorCode::shape_mismatch, "block \"" + name + "\" has " + std::to_string(block.size()) +
                                                 " bytes, but " + std::to_string(given.size()) + " were given");
    }
    std::memcpy(block.data(), given.data(), given.size());
  };
  filter.context->call([&](GLContext& /*gl*/) { filter.gl.attach_uniform_buffer<std::byte>(name, fill); });
}

void run_filter(Filter& filter, const std::map<std::string, std::shared_ptr<Texture>>& inputs,
                const std::vector<std::shared_ptr<Texture>>& outputs) {
  std::vector<FilterInput> sources;
  sources.reserve(inputs.size());
  for (const auto& [name, texture] : inputs) sources.push_back({name, texture->gl});
  std::vector<FilterOutput> targets;
  targets.reserve(outputs.size());
  for (const std::shared_ptr<Texture>& texture : outputs) targets.emplace_back(texture->gl);
  filter.context->call([&](GLContext& /*gl*/) { filter.gl.run(sources, targets); });
  raise_warnings();
}

}  // namespace

void bind_filters(nb::module_& module) {
  nb::class_<Texture>(module, "Texture")
      .def_prop_ro("name", [](const Texture& texture) { return texture.gl.name(); })
      .def("read", read_texture)
      .def("write", [](Texture& texture, const InputArray& texels) {
        texture.context->call([&](GLContext& /*gl*/) { texture.gl.loadData(values_of(texels)); });
      });
  module.def("make_texture", make_texture);

  nb::class_<Filter>(module, "Filter")
      .def("set_uniform", set_components<float>, nb::arg("name"), nb::arg("values").noconvert())
      .def("set_uniform", set_components<int>, nb::arg("name"), nb::arg("values").noconvert())
      .def("set_uniform", set_components<unsigned>, nb::arg("name"), nb::arg("values").noconvert())
      .def("set_uniform", set_components<bool>, nb::arg("name"), nb::arg("values").noconvert())
      .def("set_block", set_block)
      .def("run", run_filter);
  module.def("make_filter",
             [](const ContextPtr& context, const std::string& name, const std::string& source, const Tags& tags) {
               return context->call(
                   [&](GLContext& gl) { return make_guarded<Filter>(context, GLFilter(gl, name, source, tags)); });
             });
}

}  // namespace gltensor::python
