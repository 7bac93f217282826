#include "gl/resources/transfer.h"

#include <cstring>

#include "core/integers.h"
#include "gl/resources/framebuffers.h"
#include "gl/resources/host_formats.h"
#include "gltensor/core/rect.h"

namespace gltensor::gl {
namespace {

/// From the bound unpack buffer or else from memory, with rows `stride` texels apart.
void unpack_into(Texture& texture, const Rect& area, int layer, int layers, int stride, const void* texels) {
  const Api& gl = texture.device().gl();
  const Storage& storage = texture.storage();
  texture.bind(0);
  gl.PixelStorei(GL_UNPACK_ROW_LENGTH, stride);
  if (texture.is_array()) {
    gl.TexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, area.x, area.y, layer, area.width, area.height, layers,
                     format_of(storage).external, format_of(storage).component_type, texels);
  } else {
    gl.TexSubImage2D(GL_TEXTURE_2D, 0, area.x, area.y, area.width, area.height, format_of(storage).external,
                     format_of(storage).component_type, texels);
  }
  texture.note_write();
}

/// Visits the rectangles that a buffer's words fill: whole rows of one layer, or the part of the last row.
template <class Visit>
void for_each_part(const Buffer& buffer, const Visit& visit) {
  const Extent extent = extent_of_words(buffer);
  const auto texels = static_cast<int>(buffer.size() / kWordTexelBytes);
  for (int done = 0; done < texels;) {
    const int row = done / extent.width;
    const int width = std::min(extent.width, texels - done);
    const Rect part{0, row % extent.height, width,
                    std::min(extent.height - row % extent.height, (texels - done) / width)};
    visit(part, row / extent.height, std::size_t{kWordTexelBytes} * done);
    done += part.width * part.height;
  }
}

}  // namespace

void read_from(Texture& texture, int layer) {
  const Attachment target{&texture, layer};
  // llvmpipe always waits for the target that is bound for drawing.
  const bool for_drawing_too = texture.device().traits().reads_too_early;
  texture.device().service<Framebuffers>().bind(for_drawing_too ? GL_FRAMEBUFFER : GL_READ_FRAMEBUFFER, {&target, 1});
}

Extent extent_of_words(const Buffer& buffer) {
  constexpr int kSide = 2048;  // which every device has
  const auto texels = static_cast<std::int64_t>(buffer.size() / kWordTexelBytes);
  const std::int64_t rows = ceil_div(texels, kSide);
  const std::int64_t layers = ceil_div(rows, kSide);
  return {static_cast<int>(std::min<std::int64_t>(texels, kSide)), static_cast<int>(ceil_div(rows, layers)),
          static_cast<int>(layers)};
}

void copy_words(const Buffer& from, Texture& to) {
  to.device().gl().BindBuffer(GL_PIXEL_UNPACK_BUFFER, from.name());
  for_each_part(from, [&](const Rect& part, int layer, std::size_t offset) {
    unpack_into(to, part, layer, 1, 0, buffer_offset(offset));
  });
  to.device().check("copying a buffer to a texture");
}

void copy_words(Texture& from, const Buffer& to) {
  const Api& gl = from.device().gl();
  gl.BindBuffer(GL_PIXEL_PACK_BUFFER, to.name());
  gl.PixelStorei(GL_PACK_ROW_LENGTH, 0);
  for_each_part(to, [&](const Rect& part, int layer, std::size_t offset) {
    read_from(from, layer);
    gl.ReadPixels(part.x, part.y, part.width, part.height, GL_RGBA_INTEGER, GL_INT, buffer_offset(offset));
  });
  from.device().check("copying a texture to a buffer");
}

void upload_texels(Texture& texture, const void* texels) {
  Device& device = texture.device();
  const Extent& extent = texture.extent();
  device.gl().BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  unpack_into(texture, {0, 0, extent.width, extent.height}, 0, extent.layers, 0, texels);
  device.stats().bytes_uploaded += texture.bytes();
  device.check("uploading a texture");
}

void upload(Texture& texture, Extent extent, const TexelWriter& writer) {
  if (texture.is_external()) fail(ErrorCode::unsupported, "an external texture can only be read");
  if (const std::optional<GLenum>& format = texture.other_format()) {
    fail(ErrorCode::unsupported, "{} texels cannot be loaded into a borrowed {} texture; draw to it instead",
         texture.storage().name, name_of_format(*format));
  }
  Device& device = texture.device();
  const Storage& storage = texture.storage();
  TexelView view = view_of<void>(texture, extent);
  const std::size_t size = storage.texel_bytes() * view.stride * view.height;

  const PixelBuffers::Lease pixels = device.service<PixelBuffers>().lease(GL_PIXEL_UNPACK_BUFFER, size);
  Mapping mapping(pixels->buffer, size, GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
  view.data = mapping.data();
  if (device.debug()) std::memset(view.data, 0xff, size);  // NaN in both float types
  writer(view);
  mapping.unmap();

  unpack_into(texture, {0, 0, extent.width, extent.height}, 0, extent.layers, view.stride, buffer_offset(0));
  device.stats().bytes_uploaded += size;
  device.check("uploading a texture");
}

}  // namespace gltensor::gl
