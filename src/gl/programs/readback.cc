#include "gl/programs/readback.h"

#include <cstring>

#include "gl/programs/filter.h"
#include "shaders.h"

namespace gltensor::gl {
namespace {

struct ReadFormat {
  GLenum format;
  GLenum component_type;
  std::size_t texel_bytes;
};

/// The texture's own layout if the driver names it for the bound framebuffer, else the pair that ES 3.0 guarantees.
ReadFormat read_format(const Device& device, const Storage& storage) {
  const Api& gl = device.gl();
  if (device.capabilities().profile == Profile::native &&
      static_cast<GLenum>(gl.integer(GL_IMPLEMENTATION_COLOR_READ_FORMAT)) == format_of(storage).external &&
      static_cast<GLenum>(gl.integer(GL_IMPLEMENTATION_COLOR_READ_TYPE)) == format_of(storage).component_type) {
    return {format_of(storage).external, format_of(storage).component_type, storage.texel_bytes()};
  }
  if (storage.components != Components::floating) return {GL_RGBA_INTEGER, format_of(storage).component_type, 16};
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

/// Only what can be drawn to can be read, so a borrowed texture that cannot is drawn into one that can. So is one of
/// another format than its storage, so that the host sees what shaders do.
class Stager {
 public:
  explicit Stager(Device& device)
      : device_(device),
        copy_(device, "copy",
              kernel_source(device.capabilities(), {filled_in(shaders::kCopy, {}), {false}},
                            glsl::adaptations_for(device.traits(), device.debug()))) {}

  std::unique_ptr<Texture> stage(const Texture& texture) {
    auto staged = std::make_unique<Texture>(device_, texture.storage().type, texture.extent());
    const Texture* input = &texture;
    const Attachment output{staged.get()};
    copy_.run({.inputs = {&input, 1}, .outputs = {&output, 1}});
    return staged;
  }

 private:
  Device& device_;
  Filter copy_;
};

}  // namespace

Readback::Readback(Texture& texture, Extent extent, Route route)
    : device_(texture.device().shared_from_this()), extent_(extent), view_(view_of<const void>(texture, extent)) {
  if (texture.renderable() && !texture.other_format()) {
    read_layers(texture, route);
  } else {
    read_layers(*texture.device().service<Stager>().stage(texture), route);
  }
  ++device_->stats().readbacks;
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
