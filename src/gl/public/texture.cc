#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "gl/platform/hardware_buffer.h"
#include "gl/programs/readback.h"
#include "gl/public/access.h"

namespace gltensor {
namespace {

void copy_values(HostSpan from, const TexelView& to) {
  if (from.type() == to.type) {
    std::memcpy(to.data, from.data(), from.size() * size_of(to.type));
  } else if (to.type == DataType::float16) {
    convert({static_cast<const float*>(from.data()), from.size()}, {static_cast<half*>(to.data), from.size()});
  } else {
    convert({static_cast<const half*>(from.data()), from.size()}, {static_cast<float*>(to.data), from.size()});
  }
}

void load(gl::Texture& texture, HostSpan data) {
  const Storage& storage = texture.storage();
  if (data.type() != storage.value_type && !(is_floating(data.type()) && is_floating(storage.value_type))) {
    fail(ErrorCode::type_mismatch, "a {} texture holds {} values, but the data is {}", storage.name, storage.value_type,
         data.type());
  }
  const Extent& extent = texture.extent();
  const std::size_t padding = static_cast<std::size_t>(texture.row_padding()) * storage.channels;
  const std::size_t whole = extent.texels() * storage.channels + padding * extent.height;
  if (data.size() != whole && data.size() != whole - padding) {
    fail(ErrorCode::shape_mismatch, "a {}x{} {} texture with a stride of {} takes {} values, but the data has {}",
         extent.width, extent.height, storage.name, extent.width + texture.row_padding(), whole, data.size());
  }
  if (!data.data()) fail(ErrorCode::invalid_argument, "the data for a texture is a null pointer");
  gl::upload(texture, extent, [&](const TexelView& view) { copy_values(data, view); });
}

std::shared_ptr<gl::Texture> allocate(GLContext& context, GLTexture::Type type, Extent extent,
                                      const TextureOptions& options) {
  gl::Device& device = *gl::Access::device(context);
  const gl::Current current(device);
  auto texture = std::make_shared<gl::Texture>(device, type, extent, gl::Sampling{options.filter, options.wrap},
                                               options.row_padding);
  if (options.data) {
    load(*texture, *options.data);
  } else {
    texture->clear({});
  }
  return texture;
}

std::shared_ptr<gl::Texture> borrow(GLContext& context, const gl::Foreign& foreign, GLTexture::Type type, Extent extent,
                                    const TextureOptions& options) {
  gl::Device& device = *gl::Access::device(context);
  const gl::Current current(device);
  auto texture = std::make_shared<gl::Texture>(device, foreign, type, extent,
                                               gl::Sampling{options.filter, options.wrap}, options.row_padding);
  if (options.data) load(*texture, *options.data);
  return texture;
}

std::shared_ptr<gl::Texture> borrow(GLContext& context, const AHardwareBuffer* buffer, bool is_external,
                                    const TextureOptions& options) {
  const gl::Current current(*gl::Access::device(context));
  const gl::HardwareBufferFacts facts = gl::facts_of(buffer);
  const GLTexture::Type type = is_external ? GLTexture::UI8 : gl::storage_for(facts);
  const std::shared_ptr<void> image = gl::image_of(buffer);
  return borrow(context, {.image = image.get(), .is_external = is_external, .held = image}, type,
                {static_cast<int>(facts.width), static_cast<int>(facts.height)}, options);
}

}  // namespace

void detail::check_row(int y, int height, std::size_t element_size, DataType type) {
  if (element_size != size_of(type)) {
    fail(ErrorCode::type_mismatch, "row<T>: the view holds {} values of {} bytes, but T has {}", type, size_of(type),
         element_size);
  }
  if (y < 0 || y >= height) fail(ErrorCode::invalid_argument, "row({}): the view has rows 0 to {}", y, height - 1);
}

GLTexture::GLTexture(std::shared_ptr<gl::Texture> texture) : texture_(std::move(texture)) { texture_->expose(); }
GLTexture::GLTexture(GLTexture&& other) noexcept = default;
GLTexture& GLTexture::operator=(GLTexture&& other) noexcept = default;
GLTexture::~GLTexture() = default;

GLTexture::Type GLTexture::type() const { return gl::Access::texture(*this)->storage().type; }
unsigned GLTexture::name() const { return gl::Access::texture(*this)->name(); }
unsigned GLTexture::target() const { return gl::Access::texture(*this)->target(); }
int GLTexture::width() const { return gl::Access::texture(*this)->extent().width; }
int GLTexture::height() const { return gl::Access::texture(*this)->extent().height; }
int GLTexture::stride() const { return width() + gl::Access::texture(*this)->row_padding(); }
int GLTexture::channels() const { return gl::Access::texture(*this)->storage().channels; }
TextureFilter GLTexture::filter() const { return gl::Access::texture(*this)->sampling().filter; }
TextureWrap GLTexture::wrap_mode() const { return gl::Access::texture(*this)->sampling().wrap; }

void GLTexture::map_read(const std::function<void(const ConstTexelView&)>& reader) const {
  gl::Texture& texture = *gl::Access::texture(*this);
  const gl::Current current(texture.device());
  gl::Readback(texture, texture.extent()).collect(reader);
}

GLPBO GLTexture::read_async() const {
  GLPBO buffer(gl::Access::texture(*this)->device().shared_from_this());
  buffer.start_read(*this);
  return buffer;
}

void GLTexture::map_load(const std::function<void(const TexelView&)>& writer) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the writer may move or destroy this object
  const std::shared_ptr<gl::Texture> texture = gl::Access::texture(*this);
  const gl::Current current(texture->device());
  gl::upload(*texture, texture->extent(), writer);
}

void GLTexture::loadData(HostSpan data) {
  gl::Texture& texture = *gl::Access::texture(*this);
  const gl::Current current(texture.device());
  load(texture, data);
}

void GLTexture::clear(const std::array<float, 4>& value) {
  gl::Texture& texture = *gl::Access::texture(*this);
  const gl::Current current(texture.device());
  texture.clear(value);
}

GLPlainTexture::GLPlainTexture(std::shared_ptr<gl::Texture> texture) : GLTexture(std::move(texture)) {}

GLPlainTexture::GLPlainTexture(GLContext& context, Type type, int width, int height, const TextureOptions& options)
    : GLTexture(allocate(context, type, {width, height}, options)) {}

GLPlainTexture GLPlainTexture::wrap(GLContext& context, unsigned name, Type type, int width, int height,
                                    const TextureOptions& options) {
  return GLPlainTexture(borrow(context, {name}, type, {width, height}, options));
}

GLPlainTexture GLPlainTexture::from_egl_image(GLContext& context, void* image, Type type, int width, int height,
                                              const TextureOptions& options) {
  return GLPlainTexture(borrow(context, {.image = image}, type, {width, height}, options));
}

GLPlainTexture GLPlainTexture::from_hardware_buffer(GLContext& context, const AHardwareBuffer* buffer,
                                                    const TextureOptions& options) {
  return GLPlainTexture(borrow(context, buffer, false, options));
}

GLExternalTexture GLExternalTexture::wrap(GLContext& context, unsigned name, int width, int height,
                                          TextureFilter filter) {
  return GLExternalTexture(
      borrow(context, {.name = name, .is_external = true}, UI8, {width, height}, {.filter = filter}));
}

GLExternalTexture GLExternalTexture::from_egl_image(GLContext& context, void* image, int width, int height,
                                                    TextureFilter filter) {
  return GLExternalTexture(
      borrow(context, {.image = image, .is_external = true}, UI8, {width, height}, {.filter = filter}));
}

GLExternalTexture GLExternalTexture::from_hardware_buffer(GLContext& context, const AHardwareBuffer* buffer,
                                                          TextureFilter filter) {
  return GLExternalTexture(borrow(context, buffer, true, {.filter = filter}));
}

void GLExternalTexture::set_transform(const std::array<float, 16>& matrix) {
  const float w = matrix[15];
  const bool is_finite = std::all_of(matrix.begin(), matrix.end(), [](float value) { return std::isfinite(value); });
  if (!is_finite || matrix[3] != 0 || matrix[7] != 0 || w == 0)
    fail(ErrorCode::invalid_argument, "set_transform: [{}] is not a finite, affine, column-major matrix", join(matrix));
  gl::Access::texture(*this)->set_transform(
      {matrix[0] / w, matrix[4] / w, matrix[12] / w, matrix[1] / w, matrix[5] / w, matrix[13] / w});
}

}  // namespace gltensor
