// Each axis's taps are worked out on the host in double precision, so that no position is off by a rounding error.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/sampling.h"

namespace gltensor {
namespace {

using namespace ops;

// More than this are summed one axis at a time, in a loop.
constexpr std::int64_t kMostTapsInFormula = 16;
constexpr std::int64_t kLargestTable = std::int64_t{1} << 26;

struct AxisMapping {
  int axis;
  std::int64_t input;
  std::int64_t output;
  double scale;
  double start = 0;
  double end = 1;
  /// For a moving crop, which is read where it lies: its start, and the length of the axis that it is cut from.
  std::int64_t offset = 0;
  std::optional<std::int64_t> uncropped{};

  /// The input position that an output element shows.
  [[nodiscard]] double position(std::int64_t index, Alignment alignment) const {
    const auto i = static_cast<double>(index);
    if (scale == 1 && alignment != Alignment::region) return i;
    const auto last = static_cast<double>(input - 1);
    const double length = scale * static_cast<double>(input);
    const double centred = (i + 0.5) / scale - 0.5;
    switch (alignment) {
      case Alignment::half_pixel: break;
      case Alignment::half_pixel_symmetric:
        return centred + (last + 1) / 2 * (1 - static_cast<double>(output) / length);
      case Alignment::pytorch_half_pixel: return output > 1 ? centred : 0;
      case Alignment::half_pixel_for_nearest: return (i + 0.5) / scale;
      case Alignment::corners: return output > 1 ? i * last / (length - 1) : 0;
      case Alignment::asymmetric: return i / scale;
      case Alignment::region: return (output > 1 ? start + i * (end - start) / (length - 1) : (start + end) / 2) * last;
    }
    return centred;
  }
};

double rounded(double position, Rounding rounding) {
  // A ratio of sizes is rarely exact, and must not push a whole or half position over the edge.
  if (const double snapped = std::round(position * 2) / 2; std::abs(position - snapped) < 1e-9) position = snapped;
  switch (rounding) {
    case Rounding::half_down: return std::ceil(position - 0.5);
    case Rounding::half_up: return std::floor(position + 0.5);
    case Rounding::down: return std::floor(position);
    case Rounding::up: break;
  }
  return std::ceil(position);
}

double filter_weight(double distance, const ResizeOptions& options) {
  if (options.interpolation == Interpolation::linear) return std::max(1 - distance, 0.0);
  return distance < 1 ? cubic_near(distance, options.cubic_a)
                      : (distance < 2 ? cubic_far(distance, options.cubic_a) : 0);
}

/// For each output element along one axis: its first tap, the weights of all, and whether it lies inside the input.
class AxisTable {
 public:
  AxisTable(const Call& op, const AxisMapping& mapping, const ResizeOptions& options) : mapping_(mapping) {
    const bool nearest = options.interpolation == Interpolation::nearest;
    const double squeeze = options.antialias ? std::min(mapping.scale, 1.0) : 1;
    double reach = std::ceil((options.interpolation == Interpolation::cubic ? 2 : 1) / squeeze);
    if (mapping.uncropped) reach = std::exp2(std::ceil(std::log2(reach)));  // so that few sizes differ in their taps
    if (2 * reach * static_cast<double>(mapping.output) > kLargestTable) {
      op.fail(ErrorCode::limit_exceeded, "axis {} needs more than the limit of {} filter taps", mapping.axis,
              kLargestTable);
    }
    taps_ = nearest ? 1 : static_cast<std::int64_t>(2 * reach);
    std::vector<std::int32_t> firsts;
    std::vector<float> weights;
    std::vector<std::uint8_t> inside;
    bool identity = mapping.input == mapping.output;
    for (std::int64_t i = 0; i < mapping.output; ++i) {
      const double exact = mapping.position(i, options.alignment);
      const auto last = static_cast<double>(mapping.input - 1);
      const double position = std::clamp(exact, -reach - 1, last + reach + 1);
      const double first =
          nearest ? std::clamp(rounded(position, options.rounding), 0.0, last) : std::floor(position) - reach + 1;
      identity = identity && (nearest ? first : position) == static_cast<double>(i) && squeeze == 1;
      firsts.push_back(static_cast<std::int32_t>(first));
      inside.push_back(options.alignment != Alignment::region || (exact > -1e-9 && exact < last + 1e-9));
      if (!nearest) add_weights(weights, first - position, firsts.back(), squeeze, options);
    }
    if (mapping.uncropped) {
      indices_ = table(every_index(firsts), {mapping.output * taps_});
    } else if (identity) {
      taps_ = 1;
    } else if (!(nearest && is_repetition(firsts))) {
      firsts_ = table(firsts, {mapping.output});
    }
    if (taps_ > 1) weights_ = table(weights, {mapping.output, taps_});
    if (std::count(inside.begin(), inside.end(), 0) > 0) inside_ = table(inside, {mapping.output});
  }

  [[nodiscard]] int axis() const { return mapping_.axis; }
  [[nodiscard]] std::int64_t taps() const { return taps_; }

  Expr index(Recorder& recorder, Expr output, Expr tap) const {
    if (indices_) return clamp(recorder.load(indices_, {output * taps_ + tap}), 0, mapping_.uncropped.value_or(1) - 1);
    if (!firsts_) return quotient(output, mapping_.output / mapping_.input);
    return clamp(recorder.load(firsts_, {output}) + tap, 0, mapping_.input - 1);
  }
  Expr weight(Recorder& recorder, Expr output, Expr tap) const { return recorder.load(weights_, {output, tap}); }
  Expr inside(Recorder& recorder, Expr output) const {
    return inside_ ? call(Op::to_bool, recorder.load(inside_, {output})) : recorder.literal(Kind::boolean, 1);
  }

  AxisTaps all_taps(Recorder& recorder, Expr output) const {
    AxisTaps all{axis()};
    for (std::int64_t tap = 0; tap < taps_; ++tap) {
      all.indices.push_back(index(recorder, output, recorder.integer(tap)));
      if (weights_) all.weights.push_back(weight(recorder, output, recorder.integer(tap)));
    }
    return all;
  }

 private:
  static NodePtr table(HostSpan values, const Shape& shape) {
    auto node = std::make_shared<graph::Node>("constant", shape, values.type(),
                                              graph::Data{std::make_shared<graph::Values>(values)});
    node->keeps_fp32 = true;
    return node;
  }

  /// With these in a table, the shader has nothing of a crop's place or size.
  [[nodiscard]] std::vector<std::int32_t> every_index(const std::vector<std::int32_t>& firsts) const {
    std::vector<std::int32_t> indices;
    for (const std::int64_t first : firsts) {
      for (std::int64_t i = first; i < first + taps_; ++i)
        indices.push_back(
            static_cast<std::int32_t>(std::clamp<std::int64_t>(i, 0, mapping_.input - 1) + mapping_.offset));
    }
    return indices;
  }

  /// Whether each input is simply repeated, which needs no table.
  [[nodiscard]] bool is_repetition(const std::vector<std::int32_t>& firsts) const {
    if (mapping_.output % mapping_.input != 0) return false;
    const std::int64_t times = mapping_.output / mapping_.input;
    std::int64_t i = 0;
    return std::all_of(firsts.begin(), firsts.end(), [&](std::int32_t first) { return first == i++ / times; });
  }

  void add_weights(std::vector<float>& weights, double offset, std::int64_t first, double squeeze,
                   const ResizeOptions& options) const {
    std::vector<double> row(taps_);
    for (std::int64_t tap = 0; tap < taps_; ++tap) {
      const bool dropped = options.exclude_outside && (first + tap < 0 || first + tap >= mapping_.input);
      row[tap] = dropped ? 0 : filter_weight(std::abs(offset + static_cast<double>(tap)) * squeeze, options);
    }
    const double total = std::accumulate(row.begin(), row.end(), 0.0);
    for (const double weight : row) weights.push_back(total == 0 ? 0 : static_cast<float>(weight / total));
  }

  AxisMapping mapping_;
  std::int64_t taps_ = 1;
  NodePtr firsts_;
  NodePtr indices_;
  NodePtr weights_;
  NodePtr inside_;
};

/// The crop that `x` is, if both its sides are resized.
const graph::MovingCrop* crop_to_follow(const graph::Node& x, const Sizes& sizes) {
  return sizes.size() >= 2 ? std::get_if<graph::MovingCrop>(&x.meaning) : nullptr;
}

std::vector<AxisTable> tables_for(const Call& op, const graph::Node& x, const Sizes& sizes,
                                  const ResizeOptions& options) {
  const Shape& input = x.shape;
  const std::size_t count = sizes.size();
  const bool has_region = options.alignment == Alignment::region;
  const auto is_finite = [](double value) { return std::isfinite(value); };
  const auto is_usable = [](double scale) { return std::isfinite(scale) && scale > 0; };
  if ((!options.scales.empty() && options.scales.size() != count) ||
      !std::all_of(options.scales.begin(), options.scales.end(), is_usable) ||
      options.region.size() != (has_region ? 2 * count : 0) ||
      !std::all_of(options.region.begin(), options.region.end(), is_finite)) {
    op.fail(ErrorCode::invalid_argument,
            "{} sizes take as many positive scales or none, and twice as many bounds for "
            "Alignment::region alone; the scales are [{}] and the region is [{}]",
            count, join(options.scales), join(options.region));
  }
  std::vector<AxisTable> tables;
  for (std::size_t i = 0; i < count; ++i) {
    const int axis = input.rank() - static_cast<int>(count - i);
    AxisMapping mapping{axis, input[axis], sizes[i], static_cast<double>(sizes[i]) / static_cast<double>(input[axis])};
    if (!options.scales.empty()) mapping.scale = options.scales[i];
    if (has_region) {
      mapping.start = options.region[i];
      mapping.end = options.region[count + i];
    }
    if (const graph::MovingCrop* crop = crop_to_follow(x, sizes); crop && axis >= 2) {
      mapping.offset = axis == 2 ? crop->row : crop->column;
      mapping.uncropped = x.inputs[0]->shape[axis];
    }
    tables.emplace_back(op, mapping, options);
  }
  return tables;
}

NodePtr resize_axis(const Call& op, const NodePtr& x, const AxisTable& table, std::int64_t size) {
  Sizes sizes = sizes_of(x->shape);
  sizes[table.axis()] = size;
  const auto body = [&](Recorder& recorder, const Exprs& at, const Exprs& tap) {
    const Expr output = at[table.axis()];
    const AxisTaps one{table.axis(), {table.index(recorder, output, tap[0])}, {table.weight(recorder, output, tap[0])}};
    return weighted_sum(recorder, x, at, {&one, 1});
  };
  return graph::reduce({op.name(), op.shape(sizes), DataType::float32, !is_floating(x->type)}, Op::add, {table.taps()},
                       body);
}

/// An interpolated value as an element of `type`.
Expr settle(Expr value, DataType type) {
  if (is_floating(type) || value.kind() != Kind::floating) return value;
  graph::Builder& builder = *value.builder;
  return clamp(to_int(call(Op::round, value)), graph::identity_of(builder, Op::maximum, type),
               graph::identity_of(builder, Op::minimum, type));
}

}  // namespace

Tensor resize(const Tensor& x, const Ints& sizes, const ResizeOptions& options) {
  const Call op("resize");
  const Sizes wanted = op.per_axis("sizes", sizes, count_of(sizes.values()), 0);
  NodePtr source = op.node(x, options.interpolation == Interpolation::nearest ? Accepts::anything : Accepts::numbers,
                           count_of(wanted));
  const DataType type = source->type;
  Sizes whole = sizes_of(source->shape);
  std::copy_backward(wanted.begin(), wanted.end(), whole.end());
  if (op.shape(whole).elements() == 0) return tensor(op.map(whole, type, {}));
  if (source->shape.elements() == 0)
    op.fail(ErrorCode::shape_mismatch, "the empty {} cannot become [{}]", source->shape, join(whole));

  const std::vector<AxisTable> tables = tables_for(op, *source, wanted, options);
  if (crop_to_follow(*source, wanted)) source = NodePtr(source->inputs[0]);
  std::vector<const AxisTable*> in_formula;
  std::int64_t taps = 1;
  for (const AxisTable& table : tables) {
    if (taps * table.taps() > kMostTapsInFormula || (table.taps() > 1 && in_formula.size() > 4)) {
      source = resize_axis(op, source, table, whole[table.axis()]);
    } else {
      taps *= table.taps();
      in_formula.push_back(&table);
    }
  }
  const auto element = [&](Recorder& recorder, const Exprs& at) {
    std::vector<AxisTaps> axes;
    axes.reserve(in_formula.size());
    for (const AxisTable* table : in_formula) axes.push_back(table->all_taps(recorder, at[table->axis()]));
    Expr inside = recorder.literal(Kind::boolean, 1);
    for (const AxisTable& table : tables) inside = inside && table.inside(recorder, at[table.axis()]);
    const Expr outside = graph::as_type(recorder.number(Kind::floating, options.outside), type);
    return select(inside, settle(weighted_sum(recorder, source, at, axes), type), outside);
  };
  return tensor(
      op.map(whole, type, element, taps > 1 && whole.size() == 4 && whole[1] <= 4 ? Form::image : Form::other));
}

}  // namespace gltensor
