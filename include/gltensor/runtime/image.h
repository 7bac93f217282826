// Camera and picture operators. An image is a float tensor [N, C, H, W] whose values run from 0 to 1, and pixels are a
// tensor [H, W, C] as in a texture. A chain of these, with `resize`, `flip` and `pad`, is one pass.
// Positions are in pixels, with (0, 0) at the outer corner of the first. Each throws at the call for a wrong argument.
//
// A box, a matrix or an angle that is a tensor may be a plan's input, or what a detector has found. A batch of N of
// them, along a first axis, gives N images: from one image, or each from its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "gltensor/gl/filter.h"
#include "gltensor/runtime/resampling.h"

namespace gltensor {

struct Size {
  int width = 0;
  int height = 0;
};

/// The first `channels` of uint8 or float pixels, as a float32 image.
Tensor from_pixels(const Tensor& pixels, int channels = 3);
/// One image of one (grey), three or four channels as uint8 RGBA pixels: clamped, rounded, and opaque if it has no
/// alpha.
Tensor to_pixels(const Tensor& image);
/// `from_pixels(Tensor::from_texture(texture), channels)`.
Tensor from_image(const GLTexture& texture, int channels = 3);
/// `to_pixels(image).write_to(texture)`, for a `UI8` texture of the image's size.
void to_image(const Tensor& image, GLTexture& texture, const PlanOptions& options = {});

struct PlaneLayout {
  int width = 0;
  int height = 0;
  int channels = 1;
  std::size_t stride = 0;  ///< Bytes from one row to the next; 0 if there is no padding.
};
/// Copies a plane of a frame in host memory as uint8 pixels. The last row needs no padding.
Tensor pixels_from(GLContext& context, std::span<const std::uint8_t> bytes, const PlaneLayout& layout);

enum class YuvMatrix { bt601, bt709 };
enum class YuvRange { limited, full };
struct YuvOptions {
  YuvMatrix matrix = YuvMatrix::bt601;
  YuvRange range = YuvRange::limited;
};
/// An RGB image from uint8 planes: luma is [H, W, 1], and chroma has half its sides, rounded up.
Tensor from_nv12(const Tensor& y, const Tensor& uv, const YuvOptions& options = {});
Tensor from_nv21(const Tensor& y, const Tensor& vu, const YuvOptions& options = {});
Tensor from_i420(const Tensor& y, const Tensor& u, const Tensor& v, const YuvOptions& options = {});

/// Outside a plan, a region that moves needs no new shader. Nor does one that changes its size, if `resize` comes next.
Tensor crop(const Tensor& image, const Rect& region);

/// Scales the part inside `box`, four floats (left, top, right, bottom), to `size`.
Tensor crop_and_resize(const Tensor& image, const Tensor& box, Size size,
                       const SampleOptions& options = {.border = Border::edge});
/// Output position (x, y) shows the input at `matrix` * (x, y, 1). The matrix is [2, 3].
Tensor warp_affine(const Tensor& image, const Tensor& matrix, Size size, const SampleOptions& options = {});
/// The same with a matrix of [3, 3], whose third row divides the other two.
Tensor warp_perspective(const Tensor& image, const Tensor& matrix, Size size, const SampleOptions& options = {});
/// Output position (u, v), from 0 to 1, shows the input at `matrix` * (u, v, 0, 1). The matrix is 16 floats by columns,
/// as GL and Android's `SurfaceTexture` have it. Row 0 is at v = 0, which there is the bottom.
/// `image` must be the whole buffer; for a padded one, see `GLExternalTexture::set_transform`.
Tensor warp_texture(const Tensor& image, const Tensor& matrix, Size size,
                    const SampleOptions& options = {.border = Border::edge});
/// Turns clockwise about the centre, with row 0 at the top, and keeps the size.
Tensor rotate(const Tensor& image, const Operand& radians, const SampleOptions& options = {});

/// Exact clockwise quarter turns; an odd number swaps the sides.
Tensor rotate90(const Tensor& image, int turns = 1);

/// `(image - mean) * scale`, each with one value or one for each channel.
Tensor normalize(const Tensor& image, const std::vector<float>& mean, const std::vector<float>& scale);
/// The listed channels, in that order: {2, 1, 0} swaps RGB and BGR.
Tensor reorder_channels(const Tensor& image, const Ints& order);

struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;
};

struct Letterbox {
  Tensor image;
  Size source;
  Rect content;  ///< Where the source lies in `image`.

  /// A box in `image` as one in the source, cut to its edges.
  [[nodiscard]] Box to_source(const Box& box) const noexcept;
  /// The [3, 3] matrix from positions in `image` to those in the source, as `transform_points` takes it.
  [[nodiscard]] Tensor matrix() const;
  /// An image of any size that covers `image`, such as a model's mask, as one of the source's size with no bars.
  [[nodiscard]] Tensor mask_to_source(const Tensor& mask) const;
};
struct LetterboxOptions {
  float fill = 0;
  bool antialias = false;  ///< Shrinks as Pillow does, in up to three passes more.
};
/// Fits an image into `size` with its shape kept, centred between bars of `fill`.
Letterbox letterbox(const Tensor& image, Size size, float fill = 0);
Letterbox letterbox(const Tensor& image, Size size, const LetterboxOptions& options);

struct Detection {
  Box box{};
  float score = 0;
  int label = 0;
};
struct NmsOptions {
  float max_overlap = 0.5F;  ///< As intersection over union.
  float min_score = 0;
  std::size_t max_count = SIZE_MAX;
};
/// On the host: the positions of the candidates that no better one of the same label overlaps, best first.
[[nodiscard]] std::vector<std::size_t> non_max_suppression(std::span<const Detection> candidates,
                                                           const NmsOptions& options = {});

}  // namespace gltensor
