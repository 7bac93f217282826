#include "gl/resources/texture.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "gl/resources/framebuffers.h"
#include "gl/resources/host_formats.h"
#include "gl/resources/transfer.h"

namespace gltensor::gl {
namespace {

GLint wrap_enum(TextureWrap wrap) {
  switch (wrap) {
    case TextureWrap::repeat: return GL_REPEAT;
    case TextureWrap::mirror: return GL_MIRRORED_REPEAT;
    case TextureWrap::zero: return GL_CLAMP_TO_BORDER_EXT;  // whose colour is zero unless it is set
    case TextureWrap::clamp: break;
  }
  return GL_CLAMP_TO_EDGE;
}

template <class Setter>
void set_parameters(const Sampling& sampling, const Setter& set) {
  const GLint filter = sampling.filter == TextureFilter::linear ? GL_LINEAR : GL_NEAREST;
  set(GL_TEXTURE_MIN_FILTER, filter);
  set(GL_TEXTURE_MAG_FILTER, filter);
  set(GL_TEXTURE_WRAP_S, wrap_enum(sampling.wrap));
  set(GL_TEXTURE_WRAP_T, wrap_enum(sampling.wrap));
}

class Samplers {
 public:
  explicit Samplers(Device& device) : device_(device) {}

  GLuint get(const Sampling& sampling) {
    Handle& sampler = samplers_[{sampling.filter, sampling.wrap}];
    if (!sampler) {
      sampler = Handle(device_, ObjectType::sampler);
      set_parameters(sampling,
                     [&](GLenum name, GLint value) { device_.gl().SamplerParameteri(sampler.name(), name, value); });
    }
    return sampler.name();
  }

 private:
  Device& device_;
  std::map<std::pair<TextureFilter, TextureWrap>, Handle> samplers_;
};

/// A texel as the host sees it.
using TexelBits = std::array<GLuint, 4>;

TexelBits encode_texel(DataType type, const std::array<float, 4>& value) {
  TexelBits bits{};
  if (type == DataType::float16) {
    std::array<half, 4> halves{};
    convert(value, halves);
    std::memcpy(bits.data(), halves.data(), sizeof halves);
  } else if (type == DataType::float32) {
    std::memcpy(bits.data(), value.data(), sizeof value);
  } else {
    // fmax and fmin turn a NaN into a bound, where a plain conversion would be undefined.
    const auto to_int = [](double v) { return static_cast<GLint>(std::fmin(std::fmax(v, INT32_MIN), INT32_MAX)); };
    std::transform(value.begin(), value.end(), bits.begin(), to_int);
  }
  return bits;
}

}  // namespace

Texture::Texture(Device& device, GLTexture::Type type, Extent extent, Sampling sampling, int row_padding)
    : device_(device.shared_from_this()),
      storage_(storage_of(renderable_type(type, device.capabilities()))),
      extent_(extent),
      row_padding_(row_padding) {
  check_size();
  const Api& gl = device.gl();
  set_sampling(sampling);
  owned_ = Handle(device, ObjectType::texture);
  name_ = owned_.name();
  bind(0);
  if (is_array()) {
    gl.TexStorage3D(target(), 1, format_of(storage_).internal, extent.width, extent.height, extent.layers);
  } else {
    gl.TexStorage2D(target(), 1, format_of(storage_).internal, extent.width, extent.height);
  }
  // For the host's own shaders.
  set_parameters(native_sampling(), [&](GLenum name, GLint value) { gl.TexParameteri(target(), name, value); });
  device.check(text("making a {}x{} {} texture of {} bytes", extent.width, extent.height, storage_.name, bytes()));
  owned_.set_bytes(bytes());
}

Texture::Texture(Device& device, const Foreign& foreign, GLTexture::Type type, Extent extent, Sampling sampling,
                 int row_padding)
    : device_(device.shared_from_this()),
      storage_(storage_of(type)),
      extent_(extent),
      row_padding_(row_padding),
      held_(foreign.held),
      name_(foreign.name),
      is_external_(foreign.is_external) {
  if (is_external_ && !device.capabilities().external_textures) {
    fail(ErrorCode::unsupported, "an external texture needs GL_OES_EGL_image_external_essl3, which this context lacks");
  }
  check_size();
  set_sampling(sampling);
  if (foreign.image) attach_image(*foreign.image);
  check_borrowed();
  // The host may have deleted an earlier texture of this name, which a framebuffer of ours would still hold.
  device.service<Framebuffers>().forget(name_);
}

void Texture::attach_image(void* image) {
  if (!device_->capabilities().egl_images)
    fail(ErrorCode::unsupported, "an EGLImage needs GL_OES_EGL_image, which this context lacks");
  owned_ = Handle(*device_, ObjectType::texture);
  name_ = owned_.name();
  bind(0);
  if (image) device_->gl().optional.EGLImageTargetTexture2D(target(), image);
  if (!image || device_->was_refused("attaching an EGLImage")) {
    fail(ErrorCode::invalid_argument, "that is no EGLImage of this display{}",
         is_external_ ? "" : ", or one that only a GLExternalTexture can show");
  }
}

Texture::~Texture() {
  // The handle goes along so that both are freed with one switch of context.
  device_->defer([name = name_, held = std::move(held_), owned = std::make_shared<Handle>(std::move(owned_))](
                     Device& device) { device.service<Framebuffers>().forget(name); });
}

void Texture::check_size() const {
  const Capabilities& limits = device_->capabilities();
  if (extent_.width < 1 || extent_.height < 1) {
    fail(ErrorCode::invalid_argument, "a texture cannot be {}x{}; each side must be at least 1", extent_.width,
         extent_.height);
  }
  if (std::max(extent_.width, extent_.height) > limits.max_texture_size) {
    fail(ErrorCode::limit_exceeded, "a texture cannot be {}x{}; this device's limit is {} a side", extent_.width,
         extent_.height, limits.max_texture_size);
  }
  if (row_padding_ < 0 || row_padding_ > limits.max_texture_size) {
    fail(ErrorCode::invalid_argument, "row_padding is {}; it must be from 0 to {}", row_padding_,
         limits.max_texture_size);
  }
}

void Texture::check_borrowed() {
  const Api& gl = device_->gl();
  const bool exists = gl.IsTexture(name_);
  device_->check_after_wait("wrapping a texture");
  if (!exists) fail(ErrorCode::invalid_argument, "wrap: {} is not a texture of this context", name_);
  bind(0);
  if (device_->was_refused("wrapping a texture")) {
    fail(ErrorCode::invalid_argument, "wrap: texture {} is not a {}", name_,
         is_external_ ? "GL_TEXTURE_EXTERNAL_OES" : "GL_TEXTURE_2D");
  }
  if (is_external_ || device_->capabilities().es_minor_version < 1) return;
  const auto level_zero = [&](GLenum parameter) {
    GLint value = 0;
    gl.GetTexLevelParameteriv(GL_TEXTURE_2D, 0, parameter, &value);
    return value;
  };
  const Extent actual{level_zero(GL_TEXTURE_WIDTH), level_zero(GL_TEXTURE_HEIGHT)};
  if (actual != extent_) {
    fail(ErrorCode::shape_mismatch, "wrap: texture {} is {}x{}, not {}x{}", name_, actual.width, actual.height,
         extent_.width, extent_.height);
  }
  // A texture from glTexImage2D may report the unsized format that it was given.
  const auto format = static_cast<GLenum>(level_zero(GL_TEXTURE_INTERNAL_FORMAT));
  const bool unsized_match = format == format_of(storage_).external &&
                             level_zero(GL_TEXTURE_RED_SIZE) == static_cast<GLint>(8 * size_of(storage_.value_type));
  // Drivers report an EGLImage's format in ways of their own.
  if (format == format_of(storage_).internal || unsized_match || (owned_ && storage_.type == GLTexture::UI8)) return;
  if (!can_be_read_as(format, storage_)) {
    fail(ErrorCode::type_mismatch, "wrap: texture {} has internal format {}, which cannot be read as {} ({})", name_,
         name_of_format(format), storage_.name, name_of_format(format_of(storage_).internal));
  }
  other_format_ = format;
}

Sampling Texture::native_sampling() const {
  const Capabilities& has = device_->capabilities();
  const bool filterable =
      storage_.components == Components::floating && (storage_.type != GLTexture::FP32 || has.float_filtering);
  // The border of an integer texture has a colour of its own type, which we would have to set through an extension.
  const bool has_border = has.border_clamp && storage_.components == Components::floating;
  const bool native =
      (sampling_.filter == TextureFilter::nearest || filterable) && (sampling_.wrap != TextureWrap::zero || has_border);
  return native ? sampling_ : Sampling{};
}

void Texture::set_sampling(const Sampling& sampling) {
  if (is_external_ && sampling.wrap != TextureWrap::clamp)
    fail(ErrorCode::unsupported, "an external texture can only be clamped");
  sampling_ = sampling;
  sampler_ = device_->service<Samplers>().get(native_sampling());
}

void Texture::bind(int unit) const { device_->bind_texture(unit, target(), name_, sampler_); }

void Texture::clear(const std::array<float, 4>& value) {
  const TexelBits bits = encode_texel(storage_.value_type, value);
  if (!renderable()) {
    upload(*this, extent_, [&](const TexelView& view) {
      auto* bytes = static_cast<std::byte*>(view.data);
      const std::size_t size = storage_.texel_bytes();
      const std::size_t texels = static_cast<std::size_t>(view.stride) * view.height;
      for (std::size_t i = 0; i < texels; ++i) std::memcpy(bytes + i * size, bits.data(), size);
    });
    return;
  }
  // Drivers truncate what they put in a half texture, so it is rounded here.
  std::array<float, 4> floats = value;
  if (storage_.type == GLTexture::FP16) {
    for (float& v : floats) v = half(v);
  }
  const Api& gl = device_->gl();
  for (int layer = 0; layer < extent_.layers; ++layer) {
    const Attachment target{this, layer};
    device_->service<Framebuffers>().bind(GL_DRAW_FRAMEBUFFER, {&target, 1});
    switch (storage_.components) {
      case Components::floating: gl.ClearBufferfv(GL_COLOR, 0, floats.data()); break;
      case Components::unsigned_integer: gl.ClearBufferuiv(GL_COLOR, 0, bits.data()); break;
      case Components::integer: gl.ClearBufferiv(GL_COLOR, 0, reinterpret_cast<const GLint*>(bits.data())); break;
    }
  }
  // On Mesa 22 a clear hides the change of framebuffer from the next draw, whose gl_FragCoord.y is then off on
  // softpipe.
  device_->bindings().bind_draw_framebuffer(0);
  note_write();
  device_->check("clearing a texture");
}

}  // namespace gltensor::gl
