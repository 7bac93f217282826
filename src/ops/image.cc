#include "gltensor/runtime/image.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "ops/sampling.h"

namespace gltensor {
namespace {

using namespace ops;

NodePtr image_node(const Call& op, const Tensor& image) { return op.node(image, Accepts::floats, 4, 4); }

NodePtr parameters(const Call& op, const char* role, const Tensor& values, const Shape& shape) {
  NodePtr node = op.node(values, Accepts::floats);
  if (node->shape.elements() != shape.elements())
    op.fail(ErrorCode::shape_mismatch, "the {} is {}, but must be {}", role, node->shape, shape);
  return graph::reshaped(node, {shape.elements()});
}

/// `source_of` maps a position in the output to one in the input, given the values of `parameters` by number.
template <class Mapping>
Tensor warp(const Call& op, const NodePtr& image, const NodePtr& parameters, Size size, const SampleOptions& options,
            const Mapping& source_of) {
  const auto element = [&](Recorder& recorder, const Exprs& at) {
    const auto parameter = [&](int i) { return recorder.load(parameters, {recorder.integer(i)}); };
    const std::array<Expr, 2> source = source_of(to_float(at[3]) + 0.5, to_float(at[2]) + 0.5, parameter);
    return sample(recorder, image, at, {source[1] - 0.5, source[0] - 0.5}, options);
  };
  return tensor(op.map({image->shape[0], image->shape[1], size.height, size.width}, image->type, element, Form::image));
}

/// The value for a channel, as a choice among numbers, which folds away where a lane's channel is known.
template <class Number>
Expr by_channel(Recorder& recorder, Expr channel, Kind kind, const std::vector<Number>& values) {
  Expr value = recorder.number(kind, static_cast<double>(values.back()));
  for (int i = count_of(values) - 1; i-- > 0;) value = select(channel <= i, values[i], value);
  return value;
}

void check_channel_list(const Call& op, std::size_t count) {
  constexpr std::size_t kMostChannels = 64;
  if (count < 1 || count > kMostChannels) {
    op.fail(ErrorCode::invalid_argument, "a list has {} channels; it takes from 1 to {}", count, kMostChannels);
  }
}

}  // namespace

Tensor crop(const Tensor& image, const Rect& region) {
  const Call op("crop");
  const NodePtr node = op.node(image, Accepts::anything, 4, 4);
  const Shape& shape = node->shape;
  if (std::min({region.x, region.y, region.width, region.height}) < 0 || region.width > shape[3] - region.x ||
      region.height > shape[2] - region.y) {
    op.fail(ErrorCode::invalid_argument, "the region {}x{} at ({}, {}) is not inside {}", region.width, region.height,
            region.x, region.y, shape);
  }
  return op.remap(node, {shape[0], shape[1], region.height, region.width}, [&](const Exprs& at) {
    return Exprs{at[0], at[1], at[2] + region.y, at[3] + region.x};
  });
}

Tensor crop_and_resize(const Tensor& image, const Tensor& box, Size size, const SampleOptions& options) {
  const Call op("crop_and_resize");
  return warp(op, image_node(op, image), parameters(op, "box", box, {4}), size, options,
              [&](Expr x, Expr y, const auto& edge) {
                return std::array{edge(0) + x * ((edge(2) - edge(0)) / size.width),
                                  edge(1) + y * ((edge(3) - edge(1)) / size.height)};
              });
}

Tensor warp_affine(const Tensor& image, const Tensor& matrix, Size size, const SampleOptions& options) {
  const Call op("warp_affine");
  return warp(op, image_node(op, image), parameters(op, "matrix", matrix, {2, 3}), size, options,
              [](Expr x, Expr y, const auto& m) {
                return std::array{m(0) * x + m(1) * y + m(2), m(3) * x + m(4) * y + m(5)};
              });
}

Tensor warp_texture(const Tensor& image, const Tensor& matrix, Size size, const SampleOptions& options) {
  const Call op("warp_texture");
  const NodePtr node = image_node(op, image);
  return warp(op, node, parameters(op, "matrix", matrix, {16}), size, options, [&](Expr x, Expr y, const auto& m) {
    const auto row = [&](int i) { return m(i) * (x / size.width) + m(4 + i) * (y / size.height) + m(12 + i); };
    return std::array{row(0) / row(3) * node->shape[3], row(1) / row(3) * node->shape[2]};
  });
}

Tensor rotate(const Tensor& image, const Operand& radians, const SampleOptions& options) {
  const Call op("rotate");
  const NodePtr node = image_node(op, image);
  const Size size{static_cast<int>(node->shape[3]), static_cast<int>(node->shape[2])};
  const NodePtr angle = parameters(op, "angle", tensor(op.node_or_number(radians, DataType::float32)), {});
  return warp(op, node, angle, size, options, [&](Expr x, Expr y, const auto& parameter) {
    const Expr cosine = call(Op::cos, parameter(0));
    const Expr sine = call(Op::sin, parameter(0));
    const Expr right = x - size.width / 2.0;
    const Expr down = y - size.height / 2.0;
    return std::array{cosine * right + sine * down + size.width / 2.0,
                      cosine * down - sine * right + size.height / 2.0};
  });
}

Tensor rotate90(const Tensor& image, int turns) {
  const Call op("rotate90");
  const NodePtr node = op.node(image, Accepts::anything, 4, 4);
  const std::int64_t quarters = floor_mod(turns, 4);
  Sizes sizes = sizes_of(node->shape);
  if (quarters % 2 != 0) std::swap(sizes[2], sizes[3]);
  return op.remap(node, sizes, [&](Exprs at) {
    if (quarters % 2 != 0) std::swap(at[2], at[3]);
    if (quarters == 1 || quarters == 2) at[2] = node->shape[2] - 1 - at[2];
    if (quarters >= 2) at[3] = node->shape[3] - 1 - at[3];
    return at;
  });
}

Tensor normalize(const Tensor& image, const std::vector<float>& mean, const std::vector<float>& scale) {
  const Call op("normalize");
  const NodePtr node = image_node(op, image);
  for (const std::vector<float>* values : {&mean, &scale}) {
    check_channel_list(op, values->size());
    if (values->size() != 1 && count_of(*values) != node->shape[1]) {
      op.fail(ErrorCode::shape_mismatch, "[{}] is not one value, nor one for each channel of {}", join(*values),
              node->shape);
    }
  }
  const auto element = [&](Recorder& recorder, const Exprs& at) {
    return (recorder.load(node, at) - by_channel(recorder, at[1], Kind::floating, mean)) *
           by_channel(recorder, at[1], Kind::floating, scale);
  };
  return tensor(op.map(sizes_of(node->shape), node->type, element, Form::image));
}

Tensor reorder_channels(const Tensor& image, const Ints& order) {
  const Call op("reorder_channels");
  const NodePtr node = op.node(image, Accepts::anything, 4, 4);
  const Sizes& channels = order.values();
  check_channel_list(op, channels.size());
  if (std::any_of(channels.begin(), channels.end(), [&](std::int64_t c) { return c < 0 || c >= node->shape[1]; })) {
    op.fail(ErrorCode::invalid_argument, "[{}] are not all channels of {}", join(channels), node->shape);
  }
  Sizes sizes = sizes_of(node->shape);
  sizes[1] = count_of(channels);
  const auto element = [&](Recorder& recorder, Exprs at) {
    at[1] = by_channel(recorder, at[1], Kind::integer, channels);
    return recorder.load(node, at);
  };
  return tensor(op.map(sizes, node->type, element, Form::image));
}

Letterbox letterbox(const Tensor& image, Size size, float fill) {
  const Call op("letterbox");
  const Shape shape = image_node(op, image)->shape;
  if (std::min(size.width, size.height) < 1 || std::min(shape[2], shape[3]) < 1) {
    op.fail(ErrorCode::invalid_argument, "{} cannot be fitted into {}x{}", shape, size.width, size.height);
  }
  const Size source{static_cast<int>(shape[3]), static_cast<int>(shape[2])};
  const double scale =
      std::min(static_cast<double>(size.width) / source.width, static_cast<double>(size.height) / source.height);
  const auto scaled = [&](int side) { return std::max(static_cast<int>(std::lround(side * scale)), 1); };
  Rect content{0, 0, scaled(source.width), scaled(source.height)};
  content.x = (size.width - content.width) / 2;
  content.y = (size.height - content.height) / 2;
  return {
      pad(resize(image, {content.height, content.width}), {0, 0, content.y, content.x},
          {0, 0, size.height - content.height - content.y, size.width - content.width - content.x}, {.value = fill}),
      source, content};
}

Box Letterbox::to_source(const Box& box) const noexcept {
  const auto back = [](float position, int start, int length, int side) {
    return std::clamp((position - static_cast<float>(start)) / static_cast<float>(length), 0.0F, 1.0F) *
           static_cast<float>(side);
  };
  return {back(box.left, content.x, content.width, source.width),
          back(box.top, content.y, content.height, source.height),
          back(box.right, content.x, content.width, source.width),
          back(box.bottom, content.y, content.height, source.height)};
}

}  // namespace gltensor
