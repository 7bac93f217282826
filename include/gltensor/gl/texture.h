#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>

#include "gltensor/core/host_span.h"
#include "gltensor/core/storage_types.h"
#include "gltensor/gl/context.h"
#include "gltensor/gl/pbo.h"
#include "gltensor/gl/texel_view.h"

struct AHardwareBuffer;

namespace gltensor {

namespace gl {
class Texture;
}

/// How `TEXTURE_SAMPLE` reads between texels.
enum class TextureFilter { nearest, linear };
/// How `TEXTURE_SAMPLE` reads outside the texture.
enum class TextureWrap { clamp, repeat, mirror, zero };

struct TextureOptions {
  /// What `loadData` takes. Without it a new texture is zero, and a borrowed one keeps what it holds.
  std::optional<HostSpan> data{};
  TextureFilter filter = TextureFilter::nearest;
  TextureWrap wrap = TextureWrap::clamp;
  /// Unused texels after each row in host memory: in mapped views, in `data` and in `loadData`.
  int row_padding = 0;
};

/// A texture that filters read and write. Move-only; one that was moved from throws `invalid_state` when used.
class GLTexture : public StorageTypes {
 public:
  GLTexture(GLTexture&& other) noexcept;
  GLTexture& operator=(GLTexture&& other) noexcept;
  GLTexture(const GLTexture&) = delete;
  GLTexture& operator=(const GLTexture&) = delete;
  virtual ~GLTexture();

  /// The storage in use, which may be the packed form of the one asked for.
  [[nodiscard]] Type type() const;
  /// The GL name and target, for the host's own shaders.
  [[nodiscard]] unsigned name() const;
  [[nodiscard]] unsigned target() const;
  [[nodiscard]] int width() const;
  [[nodiscard]] int height() const;
  /// Texels from one row to the next in host memory: the width and the row padding.
  [[nodiscard]] int stride() const;
  [[nodiscard]] int channels() const;
  [[nodiscard]] TextureFilter filter() const;
  [[nodiscard]] TextureWrap wrap_mode() const;

  /// Waits for the GPU and shows the texels to `reader`. If that throws, nothing stays mapped.
  void map_read(const std::function<void(const ConstTexelView&)>& reader) const;
  /// Starts a read and returns at once. Any number may be in flight; each holds the texels as they were at its start.
  [[nodiscard]] GLPBO read_async() const;
  /// Lets `writer` fill an upload buffer. It must write every texel, since the view does not show the old ones.
  /// If it throws, the texture is unchanged.
  void map_load(const std::function<void(const TexelView&)>& writer);
  /// Uploads `height * stride * channels` values; the last row's padding may be left out. They have the texture's
  /// type, or are floats for a half texture or halves for a float one. Throws `type_mismatch` or `shape_mismatch`.
  void loadData(HostSpan data);  // NOLINT(readability-identifier-naming): the name in Caffe2's OpenGL backend
  /// Sets every texel, with values as a shader sees them.
  void clear(const std::array<float, 4>& value = {});

 protected:
  explicit GLTexture(std::shared_ptr<gl::Texture> texture);

 private:
  friend struct gl::Access;
  std::shared_ptr<gl::Texture> texture_;
};

/// A two-dimensional texture, owned or borrowed.
class GLPlainTexture : public GLTexture {
 public:
  /// Throws `invalid_argument` for a side below 1, `limit_exceeded` for one past `max_texture_size`, `out_of_memory`,
  /// and what `loadData` throws.
  GLPlainTexture(GLContext& context, Type type, int width, int height, const TextureOptions& options = {});

  /// Borrows the host's GL_TEXTURE_2D, which must outlive the result. Its parameters change no result and stay as they
  /// are, and so does `type`: where that is not renderable, a filter can read the texture but not write it.
  /// Throws `invalid_argument` if `name` is no such texture. ES 3.1 drivers let the type and size be checked as well.
  /// Other formats, such as RGB8, BGRA, sRGB and R16F, are seen as GL samples them, in a `type` that is as wide.
  [[nodiscard]] static GLPlainTexture wrap(GLContext& context, unsigned name, Type type, int width, int height,
                                           const TextureOptions& options = {});
  /// A texture with the memory of an `EGLImage` of the context's display, to read or to draw to. The host keeps the
  /// image. Throws `unsupported` without `Capabilities::egl_images`, and as `wrap` does.
  [[nodiscard]] static GLPlainTexture from_egl_image(GLContext& context, void* image, Type type, int width, int height,
                                                     const TextureOptions& options = {});
  /// A texture with the memory, size and format of an Android buffer, which it holds until it is destroyed. It needs
  /// the usage `GPU_SAMPLED_IMAGE`, and `GPU_FRAMEBUFFER` as well to be drawn to. Throws `unsupported` anywhere but on
  /// Android 8 or later, `type_mismatch` for a YUV format, and `invalid_argument` for a buffer that cannot be read.
  [[nodiscard]] static GLPlainTexture from_hardware_buffer(GLContext& context, const AHardwareBuffer* buffer,
                                                           const TextureOptions& options = {});

 private:
  explicit GLPlainTexture(std::shared_ptr<gl::Texture> texture);
};

/// A camera's or a decoder's frame, which shaders see as `UI8` whatever its format. It can only be read, and only
/// clamped. Each throws `unsupported` without `Capabilities::external_textures`, and `invalid_argument`.
class GLExternalTexture : public GLTexture {
 public:
  /// Borrows the host's GL_TEXTURE_EXTERNAL_OES, which must outlive the result. Its size is trusted.
  [[nodiscard]] static GLExternalTexture wrap(GLContext& context, unsigned name, int width, int height,
                                              TextureFilter filter = TextureFilter::nearest);
  [[nodiscard]] static GLExternalTexture from_egl_image(GLContext& context, void* image, int width, int height,
                                                        TextureFilter filter = TextureFilter::nearest);
  /// As `GLPlainTexture::from_hardware_buffer`, for any format, YUV and the camera's private ones included.
  [[nodiscard]] static GLExternalTexture from_hardware_buffer(GLContext& context, const AHardwareBuffer* buffer,
                                                              TextureFilter filter = TextureFilter::nearest);

  /// Takes the column-major matrix of Android's `SurfaceTexture`, and may be called for each frame. From then on,
  /// shaders and tensors see the frame that it crops and turns out of the buffer, at the size that was given, whatever
  /// the buffer's is. Row 0 is the matrix's y = 0. Throws `invalid_argument` unless it is finite and affine.
  void set_transform(const std::array<float, 16>& matrix);

 private:
  using GLTexture::GLTexture;
};

}  // namespace gltensor
