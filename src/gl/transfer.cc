#include "gl/transfer.h"

#include <cstring>

#include "core/integers.h"
#include "gl/filter.h"
#include "gl/framebuffers.h"
#include "shaders.h"

namespace gltensor::gl {
namespace {

template <class Memory>
BasicTexelView<Memory> view_of(const Texture& texture, Extent extent) {
  return {.width = extent.width,
          .height = extent.height * extent.layers,
          .stride = extent.width + texture.row_padding(),
          .channels = texture.storage().channels,
          .type = texture.storage().value_type};
}

struct ReadFormat {
  GLenum format;
  GLenum component_type;
  std::size_t texel_bytes;
};

/// The texture's own layout if the driver names it for the bound framebuffer, else the pair that ES 3.0 guarantees.
ReadFormat read_format(const Device& device, const Storage& storage) {
  const Api& gl = device.gl();
  if (device.capabilities().profile == Profile::native &&
      static_cast<GLenum>(gl.integer(GL_IMPLEMENTATION_COLOR_READ_FORMAT)) == storage.format &&
      static_cast<GLenum>(gl.integer(GL_IMPLEMENTATION_COLOR_READ_TYPE)) == storage.component_type) {
    return {storage.format, storage.component_type, storage.texel_bytes()};
  }
  if (storage.components != Components::floating) return {GL_RGBA_INTEGER, storage.component_type, 16};
  if (storage.value_type == DataType::uint8) return {GL_RGBA, GL_UNSIGNED_BYTE, 4};
  return {GL_RGBA, GL_FLOAT, 16};
}

/// The sizes are constants so that each copy is one move.
template <std::size_t kWide, std::size_t kNarrow>
void keep_leading_bytes(const void* wide, std::byte* narrow, std::size_t texels) {
  for (std::size_t i = 0; i < texels; ++i) {
    std::memcpy(narrow + i * kNarrow, static_cast<const std::byte*>(wide) + i * kWide, kNarrow);
  }
}

/// Only what can be drawn to can be read, so a borrowed texture that cannot is drawn into one that can.
class Stager {
 public:
  explicit Stager(Device& device)
      : device_(device), copy_(device, "copy", {device.capabilities(), shaders::kCopy, {}}) {}

  std::unique_ptr<Texture> stage(const Texture& texture) {
    auto staged = std::make_unique<Texture>(device_, texture.storage().type, texture.extent());
    const Texture* input = &texture;
    const Target output{staged.get()};
    copy_.run({.inputs = {&input, 1}, .outputs = {&output, 1}});
    return staged;
  }

 private:
  Device& device_;
  Filter copy_;
};

void* buffer_offset(std::size_t bytes) {
  return reinterpret_cast<void*>(bytes);  // NOLINT(performance-no-int-to-ptr): GL's convention
}

/// From the bound unpack buffer, with rows `stride` texels apart.
void unpack_into(Texture& texture, const Rect& area, int layer, int layers, int stride, std::size_t offset) {
  const Api& gl = texture.device().gl();
  const Storage& storage = texture.storage();
  texture.bind(0);
  gl.PixelStorei(GL_UNPACK_ROW_LENGTH, stride);
  if (texture.is_array()) {
    gl.TexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, area.x, area.y, layer, area.width, area.height, layers, storage.format,
                     storage.component_type, buffer_offset(offset));
  } else {
    gl.TexSubImage2D(GL_TEXTURE_2D, 0, area.x, area.y, area.width, area.height, storage.format, storage.component_type,
                     buffer_offset(offset));
  }
  texture.note_write();
}

void read_from(Texture& texture, int layer) {
  const Target target{&texture, layer};
  texture.device().service<Framebuffers>().bind(GL_READ_FRAMEBUFFER, {&target, 1});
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
  for_each_part(from,
                [&](const Rect& part, int layer, std::size_t offset) { unpack_into(to, part, layer, 1, 0, offset); });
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

void upload(Texture& texture, Extent extent, const TexelWriter& writer) {
  if (texture.is_external()) fail(ErrorCode::unsupported, "an external texture can only be read");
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

  unpack_into(texture, {0, 0, extent.width, extent.height}, 0, extent.layers, view.stride, 0);
  device.stats().bytes_uploaded += size;
  device.check("uploading a texture");
}

Readback::Readback(Texture& texture, Extent extent, Route route)
    : device_(texture.device().shared_from_this()), extent_(extent), view_(view_of<const void>(texture, extent)) {
  if (texture.renderable()) {
    read_layers(texture, route);
  } else {
    read_layers(*texture.device().service<Stager>().stage(texture), route);
  }
  texture.device().check("reading a texture");
}

void Readback::read_layers(Texture& texture, Route route) {
  Device& device = texture.device();
  read_from(texture, 0);
  const ReadFormat format = read_format(device, texture.storage());
  read_texel_bytes_ = format.texel_bytes;
  read_as_floats_ = format.component_type == GL_FLOAT;
  if (route == Route::direct) {
    direct_.resize(texels() * read_texel_bytes_);
    device.gl().BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  } else {
    buffer_ = device.service<PixelBuffers>().lease(GL_PIXEL_PACK_BUFFER, texels() * read_texel_bytes_);
    buffer_->buffer.bind();
  }
  device.gl().PixelStorei(GL_PACK_ROW_LENGTH, view_.stride);
  for (int layer = 0; layer < extent_.layers; ++layer) {
    if (layer > 0) read_from(texture, layer);
    const std::size_t offset = texels() / extent_.layers * layer * read_texel_bytes_;
    device.gl().ReadPixels(0, 0, extent_.width, extent_.height, format.format, format.component_type,
                           buffer_ ? buffer_offset(offset) : &direct_[offset]);
  }
}

void Readback::collect(const TexelReader& reader) const {
  std::optional<Mapping> mapping;
  if (buffer_) mapping.emplace(buffer_->buffer, texels() * read_texel_bytes_, GL_MAP_READ_BIT);
  // The GPU has been waited for, so any fault in the work that made these texels is known by now.
  device_->check_after_wait("reading a texture");
  ConstTexelView view = view_;
  view.data = mapping ? mapping->data() : direct_.data();
  std::vector<std::byte> narrowed;
  if (const std::size_t texel_bytes = size_of(view.type) * view.channels; texel_bytes != read_texel_bytes_) {
    std::vector<std::byte>& scratch = buffer_ ? buffer_->scratch : narrowed;
    scratch.resize(texels() * texel_bytes);
    narrow(view.data, scratch.data());
    view.data = scratch.data();
  }
  reader(view);
}

void Readback::narrow(const void* wide, std::byte* texels) const {
  const std::size_t count = this->texels();
  if (read_as_floats_) {
    convert({static_cast<const float*>(wide), count * 4}, {reinterpret_cast<half*>(texels), count * 4});
  } else if (view_.type == DataType::float16) {
    keep_leading_bytes<16, 8>(wide, texels, count);
  } else if (view_.channels == 2) {
    keep_leading_bytes<4, 2>(wide, texels, count);
  } else {
    keep_leading_bytes<4, 1>(wide, texels, count);
  }
}

}  // namespace gltensor::gl
