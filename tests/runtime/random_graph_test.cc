// Random graphs against the reference: fused and unfused, in both precisions, and with each kernel variant.
// GLTENSOR_TEST_GRAPHS=FIRST,COUNT chooses the seeds.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <sstream>

#include "core/format.h"
#include "runtime/access.h"
#include "support/reference.h"

namespace gltensor::test {
namespace {

using reference::Line;

/// A node of both graphs. Values start as small whole numbers, so that most are exact and can be compared and rounded.
struct Value {
  Tensor tensor;
  Array array;
  double error = 0;  ///< A bound on how far the tensor may be from the array.

  [[nodiscard]] int rank() const { return array.shape.rank(); }
  [[nodiscard]] bool is_float() const { return is_floating(array.type); }
  [[nodiscard]] double size() const { return array.largest() + error; }
};

class RandomGraph {
 public:
  explicit RandomGraph(Precision precision) : in_halves_(precision == Precision::fp16) {
    Index sizes(pick(0, 2) == 0 ? 4 : pick(0, 5));
    for (std::int64_t& size : sizes) size = pick(1, sizes.size() > 3 ? 6 : 13);
    const std::array types{DataType::float32, DataType::float32, DataType::float32, DataType::int32, DataType::int8};
    const bool varies = pick(0, 1) == 0;
    values_.push_back(leaf(sizes, types[pick(0, 4)], varies));
    for (std::int64_t steps = pick(2, 10); steps > 0;) steps -= grow() ? 1 : 0;
    outputs = {values_.back(), values_[pick(0, static_cast<std::int64_t>(values_.size()) - 1)]};
  }

  Tensors placeholders;
  Tensors data;
  std::vector<Value> outputs;
  std::string log;

 private:
  using Result = std::optional<Value>;
  // Below this, sums of whole numbers are exact in any order.
  static constexpr double kExactLimit = 1 << 23;
  static constexpr double kRounding = 0x1p-22;
  static constexpr double kExactHalfLimit = 2048;

  Value leaf(const Index& sizes, DataType type, bool varies = false, std::int64_t most = 4) {
    const Array array =
        Array::make(sizes, type, [&](const Index& /*at*/) { return static_cast<double>(pick(-most, most)); });
    const std::int64_t kind = varies ? 0 : pick(0, 2);
    if (kind > 0) return {kind == 1 ? array.constant() : array.upload(), array};
    data.push_back(array.upload());
    return {placeholders.emplace_back(Tensor::input(context(), array.shape, type)), array};
  }

  /// An earlier value that `fits`, or else a new leaf.
  Value partner(const Value& x, const Index& sizes, const std::function<bool(const Index&)>& fits) {
    const Value& earlier = values_[pick(0, static_cast<std::int64_t>(values_.size()) - 1)];
    return earlier.array.type == x.array.type && fits(earlier.array.sizes()) ? earlier : leaf(sizes, x.array.type);
  }

  /// The error of sums of `count` terms, each up to `size` and off by `error`.
  static double summed(double count, double size, double error) {
    return error == 0 && count * size < kExactLimit ? 0 : count * (error + count * size * kRounding);
  }
  /// The error of floats up to `size` after they have been stored, as any node's may be.
  [[nodiscard]] double stored(const Value& like, double size, double error) const {
    const bool is_exact = !in_halves_ || !like.is_float() || (error == 0 && size <= kExactHalfLimit);
    return is_exact ? error : error + size * 0x1p-11 + 0x1p-25;
  }
  static double product_error(const Value& a, const Value& b) { return a.error * b.size() + b.error * a.size(); }
  static int any_axis(const Value& x) { return static_cast<int>(pick(0, x.rank() - 1)); }

  bool grow() {
    using Step = Result (RandomGraph::*)(const Value&);
    static constexpr std::array<std::pair<Step, int>, 14> kSteps{{// each with the lowest rank that it takes
                                                                  {&RandomGraph::binary, 0},
                                                                  {&RandomGraph::binary, 0},
                                                                  {&RandomGraph::unary, 0},
                                                                  {&RandomGraph::reshaped, 0},
                                                                  {&RandomGraph::transposed, 2},
                                                                  {&RandomGraph::sliced, 1},
                                                                  {&RandomGraph::padded, 1},
                                                                  {&RandomGraph::joined, 1},
                                                                  {&RandomGraph::gathered, 1},
                                                                  {&RandomGraph::reduced, 1},
                                                                  {&RandomGraph::along_lines, 1},
                                                                  {&RandomGraph::multiplied, 2},
                                                                  {&RandomGraph::convolved, 3},
                                                                  {&RandomGraph::pooled, 3}}};
    const auto count = static_cast<std::int64_t>(values_.size());
    const std::int64_t from = pick(0, 3) == 0 ? pick(0, count - 1) : count - 1;
    const Value x = values_[from];
    const std::int64_t step = pick(0, kSteps.size() - 1);
    Result y = x.rank() >= kSteps[step].second ? (this->*kSteps[step].first)(x) : std::nullopt;
    if (y) y->error = stored(*y, y->size(), y->error);
    if (!y || y->array.shape.elements() > 4000 || y->size() > 1e5 || y->error > 0.01) return false;
    log += text("\n  {}: step {} of {} gives {} {}", count, step, from, y->array.shape, y->array.type);
    values_.push_back(*y);
    return true;
  }

  Result binary(const Value& a) {
    Index sizes = a.array.sizes();
    sizes.erase(sizes.begin(), sizes.begin() + (pick(0, 1) ? 0 : pick(0, a.rank())));
    for (std::int64_t& size : sizes) size = size == 1 ? pick(1, 3) : (pick(0, 3) == 0 ? 1 : size);
    const Value b = partner(a, sizes, [&](const Index& other) {
      const Index own = a.array.sizes();
      return reference::broadcast(own, other) == reference::broadcast(other, own) &&
             std::equal(own.rbegin(), own.rbegin() + static_cast<std::ptrdiff_t>(std::min(own.size(), other.size())),
                        other.rbegin(), [](auto p, auto q) { return p == q || p == 1 || q == 1; });
    });
    const auto exact = [&](const reference::Binary& function) { return reference::apply(a.array, b.array, function); };
    const double error = a.error + b.error;
    switch (pick(0, 4)) {
      case 0: return Value{a.tensor + b.tensor, exact(std::plus()), summed(1, a.size() + b.size(), error)};
      case 1: return Value{a.tensor - b.tensor, exact(std::minus()), summed(1, a.size() + b.size(), error)};
      case 2:
        return Value{a.tensor * b.tensor, exact(std::multiplies()),
                     summed(1, a.size() * b.size(), product_error(a, b))};
      case 3:
        return Value{maximum(a.tensor, b.tensor), exact([](double p, double q) { return std::max(p, q); }), error};
      default:
        if (error > 0) return std::nullopt;
        return Value{where(a.tensor < b.tensor, a.tensor, 3), exact([](double p, double q) { return p < q ? p : 3; })};
    }
  }

  Result unary(const Value& x) {
    const std::int64_t choice = pick(0, 3);
    if (choice == 0)
      return Value{relu(x.tensor), reference::apply(x.array, [](double v) { return std::max(v, 0.0); }), x.error};
    if (choice == 1 && x.is_float())
      return Value{tanh(x.tensor), reference::apply(x.array, [](double v) { return std::tanh(v); }), x.error + 2e-6};
    if (x.error > 0) return std::nullopt;
    if (choice == 2)
      return Value{mod(x.tensor, 5), reference::apply(x.array, [](double v) { return v - 5 * std::floor(v / 5); })};
    const DataType type =
        std::array{DataType::float32, DataType::int32, DataType::int64, DataType::int8, DataType::uint8}[pick(0, 4)];
    return Value{cast(x.tensor, type),
                 Array::make(x.array.sizes(), type, [&](const Index& at) { return x.array.at(at); })};
  }

  Result reshaped(const Value& x) {
    Index sizes(pick(1, 5), 1);
    for (std::int64_t rest = x.array.shape.elements(), factor = 2; rest > 1;) {
      if (rest % factor != 0) {
        ++factor;
        continue;
      }
      sizes[pick(0, static_cast<std::int64_t>(sizes.size()) - 1)] *= factor;
      rest /= factor;
    }
    return Value{reshape(x.tensor, sizes), reference::reshape(x.array, sizes), x.error};
  }

  Result transposed(const Value& x) {
    Index order(x.rank());
    std::iota(order.begin(), order.end(), 0);
    for (int i = 1; i < x.rank(); ++i) std::swap(order[i], order[pick(0, i)]);
    return Value{transpose(x.tensor, order), reference::transpose(x.array, order), x.error};
  }

  Result sliced(const Value& x) {
    const int axis = any_axis(x);
    Index sizes = x.array.sizes();
    const std::int64_t start = pick(0, sizes[axis] - 1);
    const std::int64_t step = std::array{1, 1, 2, 3, -1, -2}[pick(0, 5)];
    sizes[axis] = (step > 0 ? sizes[axis] - 1 - start : start) / std::abs(step) + 1;
    return Value{slice(x.tensor, {axis, start, std::nullopt, step}),
                 reference::remap(x.array, sizes, [&](Index& at) { at[axis] = start + at[axis] * step; }), x.error};
  }

  Result padded(const Value& x) {
    Index before(x.rank());
    Index after(x.rank());
    before[any_axis(x)] = pick(0, 5);
    after[any_axis(x)] = pick(0, 5);
    const auto border = static_cast<Border>(pick(0, 4));
    return Value{pad(x.tensor, before, after, {border, 2}), reference::pad(x.array, before, after, border, 2), x.error};
  }

  Result joined(const Value& a) {
    const int axis = any_axis(a);
    Index sizes = a.array.sizes();
    sizes[axis] = pick(1, 8);
    const Value b = partner(a, sizes, [&](Index other) {
      if (other.size() == sizes.size()) other[axis] = sizes[axis];
      return other == sizes;
    });
    return Value{concat({a.tensor, b.tensor}, axis), reference::concat(a.array, b.array, axis),
                 std::max(a.error, b.error)};
  }

  Result gathered(const Value& x) {
    const int axis = any_axis(x);
    Index sizes = x.array.sizes();
    const std::int64_t length = std::exchange(sizes[axis], pick(1, 6));
    const Value chosen = leaf({sizes[axis]}, DataType::int32, false, length - 1);
    return Value{gather(x.tensor, chosen.tensor, axis),
                 reference::remap(
                     x.array, sizes,
                     [&](Index& at) { at[axis] = (std::llround(chosen.array.values[at[axis]]) + length) % length; }),
                 x.error};
  }

  Result reduced(const Value& x) {
    Index axes;
    for (int axis = 0, sure = any_axis(x); axis < x.rank(); ++axis) {
      if (axis == sure || pick(0, 2) == 0) axes.push_back(axis);
    }
    const bool adds = pick(0, 1);
    const Array array = reference::reduce(x.array, axes, adds ? reference::sum : reference::max);
    const Tensor tensor = (adds ? sum : max)(x.tensor, axes, {.keep_dims = pick(0, 1) == 1});
    const double count = static_cast<double>(x.array.values.size()) / static_cast<double>(array.values.size());
    return Value{tensor, reference::reshape(array, {tensor.shape().begin(), tensor.shape().end()}),
                 adds ? summed(count, x.size(), x.error) : x.error};
  }

  Result along_lines(const Value& x) {
    const int axis = any_axis(x);
    const std::int64_t length = x.array.shape[axis];
    const std::int64_t choice = pick(0, 2);
    if (choice == 0 && x.is_float()) {
      return Value{softmax(x.tensor, axis), reference::map_lines(x.array, axis, length, reference::softmax),
                   stored(x, 1, 3 * x.error + 1e-5)};
    }
    if (choice == 1 && x.error == 0) {
      Array wide = x.array;
      wide.type = DataType::int64;
      const auto first_best = [](const Line& line) {
        return static_cast<double>(std::max_element(line.begin(), line.end()) - line.begin());
      };
      return Value{argmax(x.tensor, axis, {.keep_dims = true}), reference::reduce(wide, {axis}, first_best)};
    }
    const auto running = [](Line line) {
      std::partial_sum(line.begin(), line.end(), line.begin());
      return line;
    };
    return Value{cumsum(x.tensor, axis), reference::map_lines(x.array, axis, length, running),
                 summed(static_cast<double>(length), x.size(), x.error)};
  }

  Result multiplied(const Value& a) {
    const std::int64_t depth = a.array.shape[-1];
    const Value b =
        partner(a, {depth, pick(1, 9)}, [&](const Index& other) { return other.size() == 2 && other[0] == depth; });
    return Value{matmul(a.tensor, b.tensor), reference::matmul(a.array, b.array),
                 summed(static_cast<double>(depth), a.size() * b.size(), product_error(a, b))};
  }

  /// A window whose every position has a tap inside the input.
  static reference::Geometry random_window(const Value& x, Index& window) {
    reference::Geometry geometry;
    for (int axis = 2; axis < x.rank(); ++axis) {
      const std::int64_t size = window.emplace_back(pick(1, 3));
      geometry.stride.push_back(pick(1, 2));
      geometry.dilation.push_back(1);
      geometry.before.push_back(pick(0, size - 1));
      geometry.after.push_back(std::max(pick(0, size - 1), size - x.array.shape[axis] - geometry.before.back()));
    }
    return geometry;
  }

  Result convolved(const Value& x) {
    if (!x.is_float() || x.array.shape[1] > 40) return std::nullopt;
    const std::int64_t groups = pick(0, 3) == 0 ? x.array.shape[1] : 1;
    Index kernel{groups * pick(1, groups > 1 ? 2 : 11), x.array.shape[1] / groups};
    Index window;
    const reference::Geometry geometry = random_window(x, window);
    kernel.insert(kernel.end(), window.begin(), window.end());
    const Value weights = leaf(kernel, x.array.type);
    const Value bias = leaf({kernel[0]}, x.array.type);
    const Array sums = reference::conv(x.array, weights.array, geometry, groups);
    const double error =
        summed(static_cast<double>(kernel[1] * Shape(window).elements() + 1), 4 * x.size() + 4, 4 * x.error);
    return Value{conv(x.tensor, weights.tensor, bias.tensor, {geometry.stride, geometry.padding(), 1, groups}),
                 reference::add_bias(sums, bias.array), stored(x, sums.largest() + error, error)};
  }

  Result pooled(const Value& x) {
    Index window;
    const reference::Geometry geometry = random_window(x, window);
    return Value{max_pool(x.tensor, window, {geometry.stride, geometry.padding()}),
                 reference::pool(x.array, window, geometry, reference::max), x.error};
  }

  bool in_halves_;
  std::vector<Value> values_;
};

/// Gives `check` each seed's graph, and a kernel variant other than the automatic one.
void for_each_graph(Precision precision,
                    const std::function<void(const RandomGraph&, const compiler::Variant&)>& check) {
  const char* chosen = std::getenv("GLTENSOR_TEST_GRAPHS");  // NOLINT(concurrency-mt-unsafe)
  unsigned first = 0;
  unsigned count = 0;
  char comma = 0;
  ASSERT_TRUE(std::istringstream(chosen ? chosen : "0,40") >> first >> comma >> count);
  const GLContext::Scope scope(context());
  for (unsigned seed = first; seed < first + count; ++seed) {
    generator().seed(seed);
    const RandomGraph graph(precision);
    SCOPED_TRACE(text("seed {}{}", seed, graph.log));
    check(graph, compiler::kVariants[1 + seed % (compiler::kVariants.size() - 1)]);
  }
}

void expect_right(const RandomGraph& graph, const compiler::Variant& variant, const PlanOptions& options) {
  const Tensors outputs{graph.outputs[0].tensor, graph.outputs[1].tensor};
  const Tensors results =
      runtime::Access::compile(graph.placeholders, outputs, compiler::all_with(variant, options)).run(graph.data);
  for (int i = 0; i < 2; ++i) {
    EXPECT_TRUE(agree(Array::of(results[i]), graph.outputs[i].array, graph.outputs[i].error))
        << (options.fuse ? "fused, " : "unfused, ") << variant.name << ", output " << i;
  }
}

class RandomGraphs : public testing::TestWithParam<Precision> {};

TEST_P(RandomGraphs, AgreeWithTheReference) {
  for_each_graph(GetParam(), [](const RandomGraph& graph, const compiler::Variant& variant) {
    expect_right(graph, compiler::kVariants[0], {GetParam()});
    expect_right(graph, variant, {GetParam()});
    expect_right(graph, compiler::kVariants[0], {GetParam(), false});
  });
}

INSTANTIATE_TEST_SUITE_P(, RandomGraphs, testing::Values(Precision::fp32, Precision::fp16),
                         [](const auto& test) { return test.param == Precision::fp16 ? "fp16" : "fp32"; });

}  // namespace
}  // namespace gltensor::test
