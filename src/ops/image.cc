#include "gltensor/runtime/image.h"

#include <algorithm>

#include "ops/support.h"

namespace gltensor {
namespace {

using namespace ops;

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
  const Shape part{shape[0], shape[1], region.height, region.width};
  if (node->varies || node->is_constant() || part.elements() == 0) {
    return op.remap(node, sizes_of(part), [&](const Exprs& at) {
      return Exprs{at[0], at[1], at[2] + region.y, at[3] + region.x};
    });
  }
  // Outside a plan, the next frame's region is likely to be another, and must find the same shader. Its corner is one
  // parameter, since two that happened to be equal would become one.
  const auto moving =
      graph::map({op.name(), part, node->type, node->keeps_fp32}, [&](Recorder& recorder, const Exprs& at) {
        const Expr corner = clamp(recorder.parameter(region.y * shape[3] + region.x), 0, shape[2] * shape[3] - 1);
        return recorder.load(node, {at[0], at[1], min(at[2] + quotient(corner, shape[3]), shape[2] - 1),
                                    min(at[3] + remainder(corner, shape[3]), shape[3] - 1)});
      });
  moving->meaning = graph::MovingCrop{region.y, region.x};
  return tensor(moving);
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
  const NodePtr node = op.image(image);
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

}  // namespace gltensor
