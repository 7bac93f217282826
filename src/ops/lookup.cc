#include "gltensor/runtime/lookup.h"

#include <cmath>

#include "core/storage.h"
#include "gltensor/runtime/elementwise.h"
#include "ops/sampling.h"

namespace gltensor {
namespace {

using namespace ops;

constexpr int kColors = 3;
constexpr SampleOptions kBetweenEntries{Interpolation::linear, Border::edge};

/// What stands for a value outside the table, or null to clamp.
NodePtr outside_values(const Call& op, const NodePtr& x, const Tensor& table, const LookupOptions& options) {
  if (options.fill && options.keep) op.fail(ErrorCode::invalid_argument, "fill and keep cannot both be set");
  if (!options.fill && !options.keep) return nullptr;
  const NodePtr values = op.nodes({table, options.fill.value_or(options.keep)}, Accepts::anything)[1];
  if (options.keep ? values->shape != x->shape : values->shape.elements() != 1) {
    op.fail(ErrorCode::shape_mismatch, "{} is {}, but must be {}", options.keep ? "keep" : "fill", values->shape,
            options.keep ? x->shape : Shape{});
  }
  return options.keep ? values : graph::reshaped(values, {});
}

/// A table of colours as floats, with its last axis first, where `sample` wants what it does not interpolate.
NodePtr by_color(const Call& op, const Tensor& table, const Ints& order) {
  const Tensor real = table.type() == DataType::uint8 ? cast(table, DataType::float32) / 255 : table;
  return op.node(transpose(tensor(op.node(real, Accepts::floats)), order));
}

/// Where a value of `channel` lies among `points` entries.
Expr place_in(const Call& op, const ColorDomain& domain, Expr value, Expr channel, std::int64_t points) {
  const auto last = static_cast<double>(points - 1);
  Expr low = like(value, 0);
  Expr scale = like(value, last);
  for (int i = kColors; i-- > 0;) {
    const double span = double{domain.high[i]} - domain.low[i];
    if (!(span > 0) || std::isinf(span)) {
      op.fail(ErrorCode::invalid_argument, "the domain runs from {} to {}; it must rise", domain.low[i],
              domain.high[i]);
    }
    low = select(channel <= i, domain.low[i], low);
    scale = select(channel <= i, last / span, scale);
  }
  return clamp((value - low) * scale, 0, last);
}

}  // namespace

Tensor lookup(const Tensor& x, const GLLut& table, const LookupOptions& options) {
  return lookup(x, blame("lookup", [&] { return Tensor::from_lut(table); }), options);
}

Tensor lookup(const Tensor& x, const Tensor& table, const LookupOptions& options) {
  const Call op("lookup");
  const NodePtr values = op.node(x, Accepts::numbers);
  if (is_floating(values->type))
    op.fail(ErrorCode::type_mismatch, "needs integers, but was given {} {}", values->shape, values->type);
  const NodePtr entries = op.node(table, Accepts::anything, 1, 1);
  const std::int64_t count = entries->shape[0];
  if (count == 0) op.fail(ErrorCode::shape_mismatch, "the table is empty");
  const std::int64_t offset = index_offset_of(entries->type, count);
  const NodePtr outside = outside_values(op, values, table, options);
  return tensor(op.map(sizes_of(values->shape), entries->type, [&](Recorder& recorder, const Exprs& at) {
    const Expr value = recorder.load(values, at);
    // Before the offset is added, which could overflow.
    const Expr nearest = clamp(value, -offset, count - 1 - offset);
    const Expr entry = recorder.load(entries, {nearest + offset});
    return outside ? select(equals(nearest, value), entry, recorder.broadcast(outside, at)) : entry;
  }));
}

Tensor apply_curves(const Tensor& image, const Tensor& curves, const ColorDomain& domain) {
  const Call op("apply_curves");
  const NodePtr pixels = op.node(image, Accepts::floats, 4, 4);
  const Shape shape = op.node(curves, Accepts::anything, 1, 2)->shape;
  const std::int64_t channels = shape.rank() == 1 ? pixels->shape[1] : shape[1];
  if (shape.elements() == 0 || channels > pixels->shape[1]) {
    op.fail(ErrorCode::shape_mismatch, "the curves {} do not fit the image {}", shape, pixels->shape);
  }
  const NodePtr points = by_color(op, reshape(curves, {shape[0], -1}), {1, 0});
  const auto element = [&](Recorder& recorder, const Exprs& at) {
    const Expr value = recorder.load(pixels, at);
    const Expr position = place_in(op, domain, value, at[1], shape[0]);
    return select(at[1] < channels, sample(recorder, points, {at[1], recorder.integer(0)}, {position}, kBetweenEntries),
                  value);
  };
  return tensor(op.map(sizes_of(pixels->shape), pixels->type, element, Form::image));
}

Tensor apply_color_table(const Tensor& image, const Tensor& table, const ColorDomain& domain) {
  const Call op("apply_color_table");
  const NodePtr pixels = op.node(image, Accepts::floats, 4, 4);
  const Shape shape = op.node(table, Accepts::anything, 4, 4)->shape;
  if (shape[3] != kColors || shape.elements() == 0 || pixels->shape[1] < kColors || pixels->shape[1] > kColors + 1) {
    op.fail(ErrorCode::shape_mismatch,
            "needs an RGB or RGBA image and a table [blue, green, red, 3], but was given {} and {}", pixels->shape,
            shape);
  }
  const NodePtr colors = by_color(op, table, {3, 0, 1, 2});
  const auto element = [&](Recorder& recorder, const Exprs& at) {
    Exprs positions;
    for (int axis = 0; axis < kColors; ++axis) {
      const Expr channel = recorder.integer(kColors - 1 - axis);
      positions.push_back(
          place_in(op, domain, recorder.load(pixels, {at[0], channel, at[2], at[3]}), channel, shape[axis]));
    }
    return select(at[1] < kColors, sample(recorder, colors, Exprs(4, at[1]), positions, kBetweenEntries),
                  recorder.load(pixels, at));
  };
  return tensor(op.map(sizes_of(pixels->shape), pixels->type, element, Form::image));
}

Tensor apply_grade(const Tensor& image, const ColorGrade& grade) {
  const Tensor shaped = grade.curves ? apply_curves(image, grade.curves, grade.curves_domain) : image;
  return grade.table ? apply_color_table(shaped, grade.table, grade.table_domain) : shaped;
}

}  // namespace gltensor
