// Between images and the pixel formats of textures, cameras and video.
#include <cstring>

#include "gltensor/runtime/image.h"
#include "ops/support.h"

namespace gltensor {
namespace {

using namespace ops;

struct Plane {
  NodePtr pixels;
  int channel;
};

NodePtr plane_of(const Call& op, const Tensor& pixels, const Shape& expected, const Shape& luma) {
  NodePtr node = op.node(pixels);
  if (node->type != DataType::uint8)
    op.fail(ErrorCode::type_mismatch, "planes are uint8, but one is {} {}", node->shape, node->type);
  if (node->shape != expected) {
    op.fail(ErrorCode::shape_mismatch, "a plane is {}, but must be {} with luma of {}", node->shape, expected, luma);
  }
  return node;
}

/// The chroma planes are both `u`'s channels if there is no `v`, with U in `u_channel`.
Tensor from_yuv(const Call& op, const Tensor& y, const Tensor& u, const Tensor* v, int u_channel,
                const YuvOptions& options) {
  const Shape size = op.node(y, Accepts::anything, 3, 3)->shape;
  const NodePtr luma = plane_of(op, y, {size[0], size[1], 1}, size);
  const Shape chroma{ceil_div(size[0], 2), ceil_div(size[1], 2), v ? 1 : 2};
  const Plane blue{plane_of(op, u, chroma, size), u_channel};
  const Plane red = v ? Plane{plane_of(op, *v, chroma, size), 0} : Plane{blue.pixels, 1 - u_channel};

  // The shares of red and blue in luma, and the codes that its range and chroma's span.
  const bool bt709 = options.matrix == YuvMatrix::bt709;
  const double kr = bt709 ? 0.2126 : 0.299;
  const double kb = bt709 ? 0.0722 : 0.114;
  const bool full = options.range == YuvRange::full;
  const double from_red = 2 * (1 - kr) / (full ? 255 : 224);
  const double from_blue = 2 * (1 - kb) / (full ? 255 : 224);
  const auto element = [&](Recorder& recorder, const Exprs& at) {
    const auto difference = [&](const Plane& plane) {
      return to_float(recorder.load(plane.pixels,
                                    {quotient(at[2], 2), quotient(at[3], 2), recorder.integer(plane.channel)})) -
             128;
    };
    const auto by_channel = [&](double r, double g, double b) {
      return select(at[1] < 1, r, select(at[1] < 2, g, recorder.number(Kind::floating, b)));
    };
    const Expr grey = (to_float(recorder.load(luma, {at[2], at[3], recorder.integer(0)})) - (full ? 0 : 16)) *
                      (1.0 / (full ? 255 : 219));
    return clamp(grey + difference(red) * by_channel(from_red, -from_red * kr / (1 - kr - kb), 0) +
                     difference(blue) * by_channel(0, -from_blue * kb / (1 - kr - kb), from_blue),
                 0, 1);
  };
  return tensor(op.map({1, 3, size[0], size[1]}, DataType::float32, element, Form::image));
}

}  // namespace

Tensor from_pixels(const Tensor& pixels, int channels) {
  const Call op("from_pixels");
  const NodePtr node = op.node(pixels, Accepts::anything, 3, 3);
  if (node->type != DataType::uint8 && !is_floating(node->type)) {
    op.fail(ErrorCode::type_mismatch, "pixels are uint8 or floats, but these are {} {}", node->shape, node->type);
  }
  if (channels < 1 || channels > node->shape[2])
    op.fail(ErrorCode::shape_mismatch, "{} has no {} channels to take", node->shape, channels);
  const auto element = [&](Recorder& recorder, const Exprs& at) {
    const Expr value = recorder.load(node, {at[2], at[3], at[1]});
    return is_floating(node->type) ? value : to_float(value) * (1.0 / 255);
  };
  return tensor(op.map({1, channels, node->shape[0], node->shape[1]}, DataType::float32, element, Form::image));
}

Tensor to_pixels(const Tensor& image) {
  const Call op("to_pixels");
  const NodePtr node = op.node(image, Accepts::floats, 4, 4);
  const Shape& shape = node->shape;
  if (shape[0] != 1 || (shape[1] != 1 && shape[1] != 3 && shape[1] != 4)) {
    op.fail(ErrorCode::shape_mismatch, "needs one image of 1, 3 or 4 channels, but was given {}", shape);
  }
  const auto element = [&](Recorder& recorder, const Exprs& at) {
    const Expr value = recorder.load(node, {recorder.integer(0), at[2], at[0], at[1]});
    return select(at[2] < (shape[1] == 4 ? 4 : 3), to_int(call(Op::round, clamp(value, 0, 1) * 255)), 255);
  };
  return tensor(op.map({shape[2], shape[3], 4}, DataType::uint8, element, Form::image));
}

Tensor from_image(const GLTexture& texture, int channels) {
  return from_pixels(Tensor::from_texture(texture), channels);
}

void to_image(const Tensor& image, GLTexture& texture, const PlanOptions& options) {
  to_pixels(image).write_to(texture, options);
}

Tensor pixels_from(GLContext& context, std::span<const std::uint8_t> bytes, const PlaneLayout& layout) {
  const Call op("pixels_from");
  const Shape shape = op.shape({layout.height, layout.width, layout.channels});
  const auto row = static_cast<std::size_t>(shape[1] * shape[2]);
  const std::size_t stride = layout.stride == 0 ? row : layout.stride;
  if (row == 0 || layout.height == 0 || stride < row) {
    op.fail(ErrorCode::invalid_argument, "a plane cannot be {} with a stride of {}", shape, stride);
  }
  if (bytes.size() < row || (bytes.size() - row) / stride + 1 < static_cast<std::size_t>(layout.height)) {
    op.fail(ErrorCode::shape_mismatch, "{} bytes are too few for {} with a stride of {}", bytes.size(), shape, stride);
  }
  if (stride == row) return Tensor::from(context, shape, bytes.first(shape.elements()));
  std::vector<std::uint8_t> packed(shape.elements());
  for (int y = 0; y < layout.height; ++y) std::memcpy(&packed[y * row], &bytes[y * stride], row);
  return Tensor::from(context, shape, packed);
}

Tensor from_nv12(const Tensor& y, const Tensor& uv, const YuvOptions& options) {
  return from_yuv(Call("from_nv12"), y, uv, nullptr, 0, options);
}
Tensor from_nv21(const Tensor& y, const Tensor& vu, const YuvOptions& options) {
  return from_yuv(Call("from_nv21"), y, vu, nullptr, 1, options);
}
Tensor from_i420(const Tensor& y, const Tensor& u, const Tensor& v, const YuvOptions& options) {
  return from_yuv(Call("from_i420"), y, u, &v, 0, options);
}

}  // namespace gltensor
