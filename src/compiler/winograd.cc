#include "compiler/winograd.h"

#include <array>
#include <bit>
#include <cmath>

#include "compiler/layout.h"
#include "core/format.h"
#include "core/integers.h"
#include "graph/fold.h"
#include "graph/record.h"

namespace gltensor::compiler {
namespace {

using graph::Expr;
using graph::Exprs;
using graph::NodePtr;
using graph::Op;
using graph::Recorder;

constexpr int kWindow = 3;
constexpr int kTile = 4;
constexpr int kPoints = kTile + kWindow - 1;
// A fragment of the products takes a tile from each band of the image, so that its neighbours read neighbouring texels.
constexpr int kBands = 4;
// The points of this many rows of tiles lie together, so that the fragments that read one patch run together.
constexpr int kRows = 2;

// The polynomials are evaluated at 0, ±a, ±b and infinity, where ab is 1. These have under half the rounding error of
// ±1 and ±2.
constexpr double kA = 2.0 / 3;
constexpr double kB = 3.0 / 2;
using Row = std::array<double, kPoints>;

/// From a row of the patch to its points. Each is divided by the sum of its magnitudes, so no point exceeds the input.
constexpr std::array<Row, kPoints> kToPoints{{{kA * kA * kB * kB, 0, -kA* kA - kB* kB, 0, 1, 0},
                                              {0, -kA* kB* kB, -kB* kB, kA, 1, 0},
                                              {0, kA* kB* kB, -kB* kB, -kA, 1, 0},
                                              {0, -kA* kA* kB, -kA* kA, kB, 1, 0},
                                              {0, kA* kA* kB, -kA* kA, -kB, 1, 0},
                                              {0, kA* kA* kB* kB, 0, -kA* kA - kB* kB, 0, 1}}};
constexpr std::array<Row, kTile> kFromPoints{{{1, 1, 1, 1, 1, 0},
                                              {0, kA, -kA, kB, -kB, 0},
                                              {0, kA* kA, kA* kA, kB* kB, kB* kB, 0},
                                              {0, kA* kA* kA, -kA* kA* kA, kB* kB* kB, -kB* kB* kB, 1}}};

double size_of_row(int point) {
  double size = 0;
  for (const double factor : kToPoints[point]) size += std::abs(factor);
  return size;
}

/// From a row of the window to its points.
std::array<float, kWindow> weight_factors(int point) {
  constexpr std::array<double, kPoints - 1> kPlaces{0, kA, -kA, kB, -kB};
  double scale = size_of_row(point);
  if (point == kPoints - 1) return {0, 0, static_cast<float>(scale)};
  const double place = kPlaces[point];
  for (const double other : kPlaces) scale /= other == place ? 1 : place - other;
  return {static_cast<float>(scale), static_cast<float>(scale * place), static_cast<float>(scale * place * place)};
}

/// From [outputs, inputs, 3, 3] to [36 * `padded` outputs, inputs].
void transform_weights(const float* windows, std::int64_t outputs, std::int64_t inputs, std::int64_t padded,
                       float* points) {
  std::array<std::array<float, kWindow>, kPoints> factors{};
  for (int point = 0; point < kPoints; ++point) factors[point] = weight_factors(point);
  // Each output's row of a point is written in one go, since the points lie far apart.
  std::vector<float> rows(inputs * kWindow);
  for (std::int64_t output = 0; output < outputs; ++output, windows += inputs * kWindow * kWindow) {
    for (int i = 0; i < kPoints; ++i) {
      for (std::int64_t k = 0; k < inputs * kWindow; ++k) {
        const float* column = windows + k / kWindow * kWindow * kWindow + k % kWindow;
        rows[k] =
            factors[i][0] * column[0] + factors[i][1] * column[kWindow] + factors[i][2] * column[kWindow + kWindow];
      }
      for (int j = 0; j < kPoints; ++j) {
        float* to = points + ((i * kPoints + j) * padded + output) * inputs;
        for (const float* row = rows.data(); row != rows.data() + rows.size(); row += kWindow)
          *to++ = factors[j][0] * row[0] + factors[j][1] * row[1] + factors[j][2] * row[2];
      }
    }
  }
}

/// `kToPoints` times a row. The points of a and -a have their products in common, as do those of b and -b.
Exprs to_points(const Exprs& row) {
  const auto term = [&](int point, int i) { return row[i] * (kToPoints[point][i] / size_of_row(point)); };
  // The first and the last row have the same factor at both ends.
  const auto end = [&](int point, int first) {
    return (row[first] + row[first + 4]) * (1 / size_of_row(point)) + term(point, first + 2);
  };
  Exprs points{end(0, 0)};
  for (const int point : {1, 3}) {
    const Expr even = term(point, 2) + term(point, 4);
    const Expr odd = term(point, 1) + term(point, 3);
    points.insert(points.end(), {even + odd, even - odd});
  }
  points.push_back(end(kPoints - 1, 1));
  return points;
}

/// `kFromPoints` times a row.
Exprs from_points(const Exprs& row) {
  const std::array sums{row[1] + row[2], row[3] + row[4]};
  const std::array differences{row[1] - row[2], row[3] - row[4]};
  const auto weighted = [](const std::array<Expr, 2>& values, int result) {
    return values[0] * kFromPoints[result][1] + values[1] * kFromPoints[result][3];
  };
  return {row[0] + sums[0] + sums[1], weighted(differences, 1), weighted(sums, 2), weighted(differences, 3) + row[5]};
}

/// A store would saturate, and so hide that the results cannot be trusted.
Expr overflowing(Expr value) {
  constexpr double kLargestHalf = 65504;
  return select(call(Op::plain_less, call(Op::abs, value), kLargestHalf), value, HUGE_VAL);
}

NodePtr table_of(const std::vector<float>& values, std::int64_t columns) {
  auto node = std::make_shared<graph::Node>("constant", Shape{std::ssize(values) / columns, columns}, DataType::float32,
                                            graph::Data{std::make_shared<graph::Values>(HostSpan(values))});
  node->keeps_fp32 = true;
  return node;
}

class Maker {
 public:
  Maker(const graph::Node& original, NodePtr x, NodePtr weights, graph::Sizes padding)
      : original_(original),
        x_(std::move(x)),
        weights_(std::move(weights)),
        padding_(std::move(padding)),
        tiles_{original.shape[0], ceil_div(original.shape[2], kTile), ceil_div(original.shape[3], kTile)},
        outputs_(round_up(original.shape[1], std::int64_t{2} * kLanes)) {
    // A band is as near a square as leaves its last row nearly full.
    const std::int64_t band = ceil_div(product_of(tiles_), kBands);
    const auto width =
        static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::max(std::sqrt(band), 1.0))));
    places_ = {kBands, round_up(ceil_div(band, width), kRows), width};
  }

  /// Of the points and the products together.
  [[nodiscard]] std::int64_t elements() const {
    return product_of(places_) * kPoints * kPoints * (x_->shape[1] + outputs_);
  }
  [[nodiscard]] Shape weights_shape() const { return {outputs_ * kPoints * kPoints, x_->shape[1]}; }

  [[nodiscard]] graph::ValuesPtr weights() const {
    const graph::ValuesPtr values = fold(weights_);
    return values->derived(text("points {}", weights_->shape), [&] {
      auto points = std::make_shared<graph::Values>(DataType::float32, weights_shape().elements());
      transform_weights(values->converted(DataType::float32).data<float>(), weights_->shape[0], x_->shape[1], outputs_,
                        points->data<float>());
      return points;
    });
  }

  [[nodiscard]] Winograd nodes(const graph::ValuesPtr& weights) const {
    const NodePtr points = make_points();
    const NodePtr products = make_products(points, constant(weights_shape(), weights));
    return {points, products, make_results(products)};
  }

 private:
  [[nodiscard]] NodePtr placed(const std::shared_ptr<graph::Node>& node) const {
    node->stand_in_for(original_);
    return node;
  }

  /// [point, channel, band, y / 2, row of points, y % 2, x]. A fragment makes a row of points, from the four rows that
  /// it needs.
  [[nodiscard]] NodePtr make_points() const {
    const auto row_of = [](Expr point, int number) {
      const Expr is_end = equals(point, 0) || equals(point, kPoints - 1);
      return min(point, 1) + select(is_end, like(point, std::min(2 * number, 4)), number);
    };
    std::vector<float> factors;
    for (int point = 0; point < kPoints; ++point) {
      for (const double factor : kToPoints[point]) {
        if (factor != 0) factors.push_back(static_cast<float>(factor / size_of_row(point)));
      }
      factors.resize(round_up(count_of(factors), kLanes));
    }
    const NodePtr table = table_of(factors, kLanes);
    const auto element = [&](Recorder& recorder, const Exprs& at) {
      const Exprs tile = unflatten(flatten(recorder, {at[2], at[3] * kRows + at[5], at[6]}, places_), tiles_);
      Exprs columns;
      for (int column = 0; column < kPoints; ++column) {
        const Expr x = tile[2] * kTile + column - padding_[1];
        Expr sum;
        for (int number = 0; number < kLanes; ++number) {
          const Expr y = tile[1] * kTile + row_of(at[4], number) - padding_[0];
          const Expr value = recorder.load(x_, {tile[0], at[1], y, x});
          // An infinity at the edge spoils a patch that it is part of anyway.
          const Expr factor =
              select(in_range(y, x_->shape[2]), recorder.load(table, {at[4], recorder.integer(number)}), 0);
          sum = number == 0 ? value * factor : sum + value * factor;
        }
        columns.push_back(select(in_range(x, x_->shape[3]), sum, 0));
      }
      return overflowing(pick(at[0], to_points(columns)));
    };
    const Shape shape{kPoints, x_->shape[1], places_[0], places_[1] / kRows, kPoints, kRows, places_[2]};
    const auto node = graph::map({"patches", shape, DataType::float32}, element);
    std::get<graph::Map>(node->primitive).blocking = {.lanes = 1, .planes = 0, .pixels = kPoints};
    return placed(node);
  }

  /// [band, point and output, y, x]
  [[nodiscard]] NodePtr make_products(const NodePtr& points, const NodePtr& weights) const {
    const Shape shape{places_[0], weights->shape[0], places_[1], places_[2]};
    const auto product = [&](Recorder& recorder, const Exprs& at, const Exprs& counters) {
      const Expr point = quotient(at[1], outputs_);
      const Expr weight = recorder.load(weights, {at[1], counters[0]});
      return recorder.load(points, {remainder(point, kPoints), counters[0], at[0], quotient(at[2], kRows),
                                    quotient(point, kPoints), remainder(at[2], kRows), at[3]}) *
             weight;
    };
    const NodePtr sums =
        placed(graph::reduce({original_.name, shape, DataType::float32, false, winograd_signature(original_)}, Op::add,
                             {x_->shape[1]}, product, {.lanes = 1, .planes = 0, .is_dense = true}));
    return placed(graph::map({original_.name, shape, DataType::float32}, [&](Recorder& recorder, const Exprs& at) {
      return overflowing(recorder.load(sums, at));
    }));
  }

  /// A fragment makes a row of a tile, from the five rows of products that it needs.
  [[nodiscard]] Expr from_products(Recorder& recorder, const NodePtr& products, const Exprs& at) const {
    std::vector<float> factors;
    for (const Row& row : kFromPoints) factors.insert(factors.end(), row.begin() + 1, row.end() - 1);
    const NodePtr table = table_of(factors, kLanes);
    const Exprs place =
        unflatten(flatten(recorder, {at[0], quotient(at[2], kTile), quotient(at[3], kTile)}, tiles_), places_);
    const Expr y = remainder(at[2], kTile);
    const auto load = [&](Expr row, int column) {
      return recorder.load(products, {place[0], (row * kPoints + column) * outputs_ + at[1], place[1], place[2]});
    };
    Exprs columns;
    for (int column = 0; column < kPoints; ++column) {
      const Expr end = load(quotient(y, kTile - 1) * (kPoints - 1), column);
      Expr sum = select(equals(y, 0) || equals(y, kTile - 1), end, 0);
      for (int row = 1; row < kPoints - 1; ++row) {
        const Expr value = load(recorder.integer(row), column);
        sum = sum + value * recorder.load(table, {y, recorder.integer(row - 1)});
      }
      columns.push_back(sum);
    }
    return pick(remainder(at[3], kTile), from_points(columns));
  }

  [[nodiscard]] NodePtr make_results(const NodePtr& products) const {
    const graph::Sizes loops{x_->shape[1], kWindow, kWindow};
    Recorder recorder;
    const Exprs at = recorder.variables(graph::span_of(original_.shape));
    const Exprs counters = recorder.variables(loops, graph::Reduce::kFirstLoopVariable);
    const Expr y = at[2] + counters[1] - padding_[0];
    const Expr x = at[3] + counters[2] - padding_[1];
    const Expr weight = recorder.load(weights_, {at[1], counters[0], counters[1], counters[2]});
    const Expr inside = in_range(y, x_->shape[2]) && in_range(x, x_->shape[3]);
    const Expr body = select(inside, recorder.load(x_, {at[0], counters[0], y, x}), 0) * weight;
    const Expr value = from_products(recorder, products, at);
    const Expr fails = call(Op::bit_and, call(Op::float_bits, value), INT32_MAX) >= from_float(HUGE_VALF);
    graph::Reduce reduce{recorder.take(),       body.id, Op::add, loops, {.lanes = 1, .planes = 3, .pixels = kTile},
                         {{value.id, fails.id}}};
    return placed(
        std::make_shared<graph::Node>("tiles", original_.shape, original_.type, std::move(reduce), recorder.sources()));
  }

  const graph::Node& original_;
  NodePtr x_;
  NodePtr weights_;
  graph::Sizes padding_;
  graph::Sizes tiles_;   // along the batch, y and x
  graph::Sizes places_;  // the same tiles, in bands
  std::int64_t outputs_;
};

}  // namespace

NodePtr by_winograd(const graph::Node& node, const std::function<bool(const Winograd&)>& is_better) {
  // With fewer channels the transforms cost more than they save. With more, the plain loop would be too long.
  constexpr std::int64_t kFewestChannels = 8;
  constexpr std::int64_t kMostChannels = 2048;
  // 128 MiB of halves. They are over twice as large as the input and the result, which is too much for a large frame.
  constexpr std::int64_t kMostElements = std::int64_t{1} << 26;
  const auto* convolution = std::get_if<graph::Convolution>(&node.meaning);
  if (!convolution || !convolution->plain_padding || node.shape.rank() != 4) return nullptr;
  const std::vector<int>& path = convolution->path_to_weights;
  const graph::Node* products = &node;
  for (std::size_t i = 0; i + 1 < path.size(); ++i) products = products->inputs[path[i]].get();
  const NodePtr& weights = products->inputs[path.back()];
  const Shape& kernel = weights->shape;
  if (!has_host_values(*weights) || kernel[2] != kWindow || kernel[3] != kWindow ||
      std::min(kernel[0], kernel[1]) < kFewestChannels || kernel[1] > kMostChannels) {
    return nullptr;
  }
  const Maker maker(node, products->inputs[1 - path.back()], weights, *convolution->plain_padding);
  if (maker.elements() > kMostElements || kernel.elements() * 4 > kMostElements) return nullptr;
  // The times do not depend on the weights' values, which take long to make.
  if (!is_better(maker.nodes(std::make_shared<graph::Values>(DataType::float32, 0)))) return nullptr;
  return maker.nodes(maker.weights()).back();
}

}  // namespace gltensor::compiler
