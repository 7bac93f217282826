// Images whose pixels come from positions that a tensor's values decide.
#include <algorithm>
#include <array>

#include "gltensor/runtime/image.h"
#include "ops/pyramid.h"

namespace gltensor {
namespace {

using namespace ops;

/// `source_of` maps a position in the output to one in the input, given its item's `parameters` by number.
template <class Mapping>
Tensor warp(const Call& op, const NodePtr& image, const NodePtr& parameters, Size size, const SampleOptions& options,
            const Mapping& source_of) {
  const Shape shape = op.shape({op.common_batch(image, parameters), image->shape[1], size.height, size.width});
  if (options.antialias && options.interpolation != Interpolation::linear)
    op.fail(ErrorCode::invalid_argument, "only linear interpolation can antialias");
  std::optional<Pyramid> pyramid;
  if (options.antialias && shape.elements() > 0 && image->shape.elements() > 0) {
    // Enough for a box of twice the image's longer side.
    pyramid.emplace(op, image, 2 * std::max(image->shape[2], image->shape[3]) / std::min(size.width, size.height));
  }
  const auto element = [&](Recorder& recorder, Exprs at) {
    const Expr item = at[0];
    const auto parameter = [&](int i) { return recorder.broadcast(parameters, {item, recorder.integer(i)}); };
    const auto source_at = [&](double right, double down) -> std::array<Expr, 2> {
      return source_of(to_float(at[3]) + (0.5 + right), to_float(at[2]) + (0.5 + down), parameter);
    };
    if (image->shape[0] == 1) at[0] = recorder.integer(0);
    const std::array<Expr, 2> source = source_at(0, 0);
    if (!pyramid) return sample(recorder, image, at, {source[1] - 0.5, source[0] - 0.5}, options);
    const std::array<Expr, 2> beside = source_at(1, 0);
    const std::array<Expr, 2> below = source_at(0, 1);
    const auto along = [&](int axis) {
      const Expr a = beside[axis] - source[axis];
      const Expr b = below[axis] - source[axis];
      return Pyramid::Span{source[axis], call(Op::sqrt, a * a + b * b)};
    };
    return pyramid->sample(recorder, at, {along(1), along(0)}, options.border);
  };
  return tensor(op.map(sizes_of(shape), image->type, element, Form::image));
}

}  // namespace

Tensor crop_and_resize(const Tensor& image, const Tensor& box, Size size, const SampleOptions& options) {
  const Call op("crop_and_resize");
  return warp(op, op.image(image), op.batch_of("box", box, {4}), size, options, [&](Expr x, Expr y, const auto& edge) {
    return std::array{edge(0) + x * ((edge(2) - edge(0)) / size.width),
                      edge(1) + y * ((edge(3) - edge(1)) / size.height)};
  });
}

Tensor warp_affine(const Tensor& image, const Tensor& matrix, Size size, const SampleOptions& options) {
  const Call op("warp_affine");
  return warp(op, op.image(image), op.batch_of("matrix", matrix, {2, 3}), size, options,
              [](Expr x, Expr y, const auto& m) {
                return std::array{m(0) * x + m(1) * y + m(2), m(3) * x + m(4) * y + m(5)};
              });
}

Tensor warp_perspective(const Tensor& image, const Tensor& matrix, Size size, const SampleOptions& options) {
  const Call op("warp_perspective");
  return warp(op, op.image(image), op.batch_of("matrix", matrix, {3, 3}), size, options,
              [](Expr x, Expr y, const auto& m) {
                const auto row = [&](int i) { return m(3 * i) * x + m(3 * i + 1) * y + m(3 * i + 2); };
                // The horizon shows what lies far outside.
                const auto divided = [&](int i) { return select(call(Op::to_bool, row(2)), row(i) / row(2), -1e9); };
                return std::array{divided(0), divided(1)};
              });
}

Tensor warp_texture(const Tensor& image, const Tensor& matrix, Size size, const SampleOptions& options) {
  const Call op("warp_texture");
  const NodePtr node = op.image(image);
  return warp(op, node, op.batch_of("matrix", matrix, {16}), size, options, [&](Expr x, Expr y, const auto& m) {
    const auto row = [&](int i) { return m(i) * (x / size.width) + m(4 + i) * (y / size.height) + m(12 + i); };
    return std::array{row(0) / row(3) * node->shape[3], row(1) / row(3) * node->shape[2]};
  });
}

Tensor rotate(const Tensor& image, const Operand& radians, const SampleOptions& options) {
  const Call op("rotate");
  const NodePtr node = op.image(image);
  const Size size{static_cast<int>(node->shape[3]), static_cast<int>(node->shape[2])};
  const NodePtr angle = op.batch_of("angle", tensor(op.node_or_number(radians, DataType::float32)), {});
  return warp(op, node, angle, size, options, [&](Expr x, Expr y, const auto& parameter) {
    const Expr cosine = call(Op::cos, parameter(0));
    const Expr sine = call(Op::sin, parameter(0));
    const Expr right = x - size.width / 2.0;
    const Expr down = y - size.height / 2.0;
    return std::array{cosine * right + sine * down + size.width / 2.0,
                      cosine * down - sine * right + size.height / 2.0};
  });
}

}  // namespace gltensor
