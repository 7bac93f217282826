#include <array>
#include <utility>

#include "c/handles.h"

namespace gltensor::c {
namespace {

/// In the order of the GLT_STORAGE constants.
constexpr std::array kStorageTypes{GLTexture::UI8,  GLTexture::R8,  GLTexture::RG8,         GLTexture::FP16,
                                   GLTexture::FP32, GLTexture::I32, GLTexture::FP16_COMPAT, GLTexture::FP32_COMPAT};

std::unique_ptr<GLTexture> texture_for(GLContext& context, const glt_texture_info& info) {
  const TextureOptions options{.filter = info.is_linear != 0 ? TextureFilter::linear : TextureFilter::nearest,
                               .wrap = static_cast<TextureWrap>(choice(info.wrap, GLT_WRAP_ZERO, "wrap"))};
  if (choice(info.storage, GLT_STORAGE_EXTERNAL, "storage") == GLT_STORAGE_EXTERNAL) {
    if (options.wrap != TextureWrap::clamp)
      fail(ErrorCode::invalid_argument, "an external texture can only be clamped");
    return std::make_unique<GLExternalTexture>(
        GLExternalTexture::wrap(context, info.gl_name, info.width, info.height, options.filter));
  }
  const GLTexture::Type type = kStorageTypes[info.storage];
  return std::make_unique<GLPlainTexture>(
      info.gl_name == 0 ? GLPlainTexture(context, type, info.width, info.height, options)
                        : GLPlainTexture::wrap(context, info.gl_name, type, info.width, info.height, options));
}

/// Calls `copy(mapped row, offset in the caller's memory, length)` for each row, if that memory has room for them.
template <class View, class Copy>
void for_each_texel_row(const View& view, std::size_t bytes, std::size_t row_bytes, const Copy& copy) {
  const std::size_t texel = size_of(view.type) * view.channels;
  const std::size_t length = texel * view.width;
  const std::size_t step = row_bytes == 0 ? length : row_bytes;
  if (step < length) fail(ErrorCode::invalid_argument, "`row_bytes` is {}, but a row has {} bytes", step, length);
  if (bytes < length || (bytes - length) / step + 1 < static_cast<std::size_t>(view.height)) {
    fail(ErrorCode::shape_mismatch, "{} bytes do not hold {} rows of {} bytes, {} apart", bytes, view.height, length,
         step);
  }
  using Byte = std::conditional_t<std::is_same_v<View, TexelView>, char, const char>;
  for (int y = 0; y < view.height; ++y) copy(static_cast<Byte*>(view.data) + texel * view.stride * y, step * y, length);
}

}  // namespace
}  // namespace gltensor::c

using namespace gltensor;
using namespace gltensor::c;

glt_status glt_texture_create(glt_context* context, const glt_texture_info* info, glt_texture** texture) {
  return guarded([&] {
    glt_texture*& made = cleared(texture, "texture");
    const auto owner = find<ContextObject>(context);
    const glt_texture_info wanted = take_struct(not_null(info, "info"), "info");
    made = publish(std::make_shared<TextureObject>(
        TextureObject{texture_for(owner->gl, wanted), owner, wanted.storage == GLT_STORAGE_EXTERNAL}));
  });
}

glt_status glt_texture_destroy(glt_texture* texture) { return destroy<TextureObject>(texture); }

glt_status glt_texture_get_info(glt_texture* texture, glt_texture_info* info) {
  return guarded([&] {
    const auto object = find<TextureObject>(texture);
    const GLTexture& gl = *object->gl;
    auto storage = static_cast<std::int32_t>(std::find(kStorageTypes.begin(), kStorageTypes.end(), gl.type()) -
                                             kStorageTypes.begin());
    if (object->is_external) storage = GLT_STORAGE_EXTERNAL;
    give_struct(info,
                {0, gl.width(), gl.height(), storage, gl.name(), gl.filter() == TextureFilter::linear,
                 static_cast<std::int32_t>(gl.wrap_mode())},
                "info");
  });
}

glt_status glt_texture_write(glt_texture* texture, const void* texels, size_t bytes, size_t row_bytes) {
  return guarded([&] {
    const auto object = find<TextureObject>(texture);
    const auto* from = static_cast<const char*>(not_null(texels, "texels"));
    object->gl->map_load([&](const TexelView& view) {
      for_each_texel_row(view, bytes, row_bytes,
                         [&](char* row, std::size_t at, std::size_t length) { std::memcpy(row, from + at, length); });
    });
  });
}

glt_status glt_texture_read(glt_texture* texture, void* texels, size_t bytes, size_t row_bytes) {
  return guarded([&] {
    const auto object = find<TextureObject>(texture);
    auto* to = static_cast<char*>(not_null(texels, "texels"));
    const auto copy = [&](const ConstTexelView& view) {
      for_each_texel_row(view, bytes, row_bytes, [&](const char* row, std::size_t at, std::size_t length) {
        std::memcpy(to + at, row, length);
      });
    };
    object->read ? std::exchange(object->read, std::nullopt)->collect(copy) : object->gl->map_read(copy);
  });
}

glt_status glt_texture_poll(glt_texture* texture, int32_t* is_ready) {
  return guarded([&] {
    const auto object = find<TextureObject>(texture);
    *not_null(is_ready, "is_ready") = 0;
    if (!object->read) object->read = object->gl->read_async();
    *is_ready = object->read->ready() ? 1 : 0;
  });
}

glt_status glt_texture_set_transform(glt_texture* texture, const float* matrix) {
  return guarded([&] {
    const auto object = find<TextureObject>(texture);
    if (!object->is_external) fail(ErrorCode::invalid_argument, "only an external texture takes a transform");
    std::array<float, 16> values{};
    std::copy_n(not_null(matrix, "matrix"), values.size(), values.begin());
    static_cast<GLExternalTexture&>(*object->gl).set_transform(values);
  });
}
