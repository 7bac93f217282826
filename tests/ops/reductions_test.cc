#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/reference.h"

namespace gltensor::test {
namespace {

using reference::Line;
using testing::ElementsAre;
using testing::IsNan;

double mean_of(const Line& line) { return reference::sum(line) / static_cast<double>(line.size()); }

double variance_of(const Line& line) {
  const double centre = mean_of(line);
  Line squares;
  for (const double value : line) squares.push_back((value - centre) * (value - centre));
  return mean_of(squares);
}

Array with_type(Array array, DataType type) {
  array.type = type;
  return array;
}

struct Reduction {
  Tensor (*ours)(const Tensor&, const Ints&, const ReduceOptions&);
  std::function<double(const Line&)> exact;
  std::vector<DataType> types;
};

TEST(Reductions, AgreeWithTheReference) {
  constexpr DataType kFloat = DataType::float32;
  const std::vector<Reduction> reductions{
      {sum, reference::sum, {kFloat, DataType::float16, DataType::int64, DataType::int8}},
      {mean, mean_of, {kFloat, DataType::float16, DataType::int32, DataType::uint8}},
      {max, reference::max, {kFloat, DataType::int8, DataType::boolean}},
      {min,
       [](const Line& line) { return *std::min_element(line.begin(), line.end()); },
       {DataType::float16, DataType::uint8, DataType::boolean}},
      {variance, variance_of, {kFloat, DataType::float16}},
      {l2_norm,
       [](const Line& line) { return std::sqrt(std::inner_product(line.begin(), line.end(), line.begin(), 0.0)); },
       {kFloat}},
      {log_sum_exp, [](const Line& line) { return line[0] - std::log(reference::softmax(line)[0]); }, {kFloat}},
  };
  const std::vector<std::pair<Index, Index>> cases{
      {{2, 13, 5, 3}, {1}}, {{3, 7, 9}, {2}}, {{2, 5, 6, 7}, {2, 3}}, {{3, 301}, {0, 1}}, {{6, 2, 5}, {0, 2}}};
  std::size_t next = 0;
  for (const Reduction& reduction : reductions) {
    for (const DataType type : reduction.types) {
      const auto& [sizes, axes] = cases[next++ % cases.size()];
      const Array x = noise(sizes, type);
      const Ints listed = axes;
      expect_graph(
          {x}, [&](const Tensors& in) { return reduction.ours(in[0], listed, {.keep_dims = true}); },
          reference::reduce(x, axes, reduction.exact));
    }
  }
}

TEST(Reductions, DropTheirAxesAndKnowTheirIdentities) {
  const Tensor x = Tensor::from(context(), {2, 3}, ramp(6, 1));
  EXPECT_EQ(sum(x, -1).shape(), Shape{2});
  EXPECT_EQ(prod(x).shape(), Shape{});
  EXPECT_THAT(prod(x).read<float>(), ElementsAre(720));
  EXPECT_THAT(prod(cast(x, DataType::uint8)).read<std::uint8_t>(), ElementsAre(720 % 256));
  const Tensor none = slice(x, {.axis = 1, .stop = 0});
  EXPECT_THAT(sum(none, 1).read<float>(), ElementsAre(0, 0));
  EXPECT_THAT(prod(none).read<float>(), ElementsAre(1));
  EXPECT_THAT(max(none).read<float>(), ElementsAre(-INFINITY));
  EXPECT_THAT(mean(none).read<float>(), ElementsAre(IsNan()));
}

TEST(Reductions, NanWinsAndInfinitiesCount) {
  const Tensor x =
      Tensor::from(context(), {2, 5}, {1.0F, NAN, 5.0F, NAN, 0.0F, -INFINITY, 2.0F, INFINITY, 2.0F, INFINITY});
  EXPECT_THAT(max(x, 1).read<float>(), ElementsAre(IsNan(), INFINITY));
  EXPECT_THAT(min(x, 1).read<float>(), ElementsAre(IsNan(), -INFINITY));
  EXPECT_THAT(argmax(x, 1).read<std::int64_t>(), ElementsAre(1, 2));
  EXPECT_THAT(argmax(x, 1, {.last = true}).read<std::int64_t>(), ElementsAre(3, 4));
  EXPECT_THAT(argmin(x, 1).read<std::int64_t>(), ElementsAre(1, 0));
  EXPECT_THAT(log_sum_exp(x, 1).read<float>(), ElementsAre(IsNan(), INFINITY));
  EXPECT_THAT(top_k(x, 5).indices.read<std::int64_t>(), ElementsAre(1, 3, 2, 0, 4, 2, 4, 1, 3, 0));
  EXPECT_THAT(top_k(x, 1, {.largest = false}).values.read<float>(), ElementsAre(0, -INFINITY));
}

TEST(Softmax, AgreesWithTheReferenceAlongEachAxis) {
  const Array x = reference::apply(noise({2, 5, 3, 270}), [](double v) { return v * 4; });
  for (const int axis : {1, 2, 3}) {
    const Array shares = reference::map_lines(x, axis, x.shape[axis], reference::softmax);
    expect_graph(
        {x}, [&](const Tensors& in) { return softmax(in[0], axis); }, shares);
    if (axis != 2)
      expect_graph(
          {x}, [&](const Tensors& in) { return log_softmax(in[0], axis); },
          reference::apply(shares, [](double v) { return std::log(v); }));
  }
}

TEST(Softmax, TakesMasksAndLargeValues) {
  const Array x{{3, 3}, DataType::float32, {-2, -3e38, -HUGE_VAL, 5000, -1e10, 5000, -9000, -9000, -HUGE_VAL}};
  EXPECT_THAT(softmax(x.upload()).read<float>(), ElementsAre(1, 0, 0, 0.5, 0, 0.5, 0.5, 0.5, 0));
  EXPECT_NEAR(log_sum_exp(x.upload(), 1).read<float>()[2], -9000 + std::log(2), 1e-3);
  // A constant that halves cannot hold stays in float32.
  const auto masked = [](const Tensors& in) { return softmax(in[0] + full({4, 8}, -1e9)); };
  EXPECT_THAT(run_plan({noise({4, 8})}, masked, {{Precision::fp16}}).values, testing::Each(0.125));
}

TEST(Scans, ArgmaxAndTopKAgreeWithASort) {
  for (const DataType type : {DataType::float32, DataType::int8}) {
    const int axis = type == DataType::int8 ? 0 : 1;
    const Array x = noise({6, 37, 3}, type);
    const bool largest = axis == 1;
    const auto order = [&](const Line& line) {
      Line places(line.size());
      std::iota(places.begin(), places.end(), 0);
      std::stable_sort(places.begin(), places.end(), [&](double a, double b) {
        return (line[std::lround(a)] - line[std::lround(b)]) * (largest ? -1 : 1) < 0;
      });
      return places;
    };
    expect_graph(
        {x},
        [&](const Tensors& in) {
          return top_k(in[0], 5, {axis, largest}).indices;
        },
        with_type(reference::map_lines(x, axis, 5, order), DataType::int64));
    expect_graph(
        {x}, [&](const Tensors& in) { return (largest ? argmax : argmin)(in[0] * 3, axis, {.keep_dims = true}); },
        with_type(reference::map_lines(x, axis, 1, order), DataType::int64));
  }
}

TEST(Scans, CumsumAgreesWithTheReference) {
  for (const auto& example : {std::pair{Index{3, 5}, DataType::uint8},
                              {{2, 70, 3}, DataType::float16},
                              {{1, 1100}, DataType::int32},
                              {{2, 33}, DataType::float32}}) {
    const Array x = noise(example.first, example.second);
    const CumsumOptions options{x.shape[1] % 2 == 1, x.shape[0] == 2};
    const Array expected = reference::map_lines(x, 1, x.shape[1], [&](Line line) {
      if (options.reverse) std::reverse(line.begin(), line.end());
      double total = 0;
      for (double& value : line) value = (total += value) - (options.exclusive ? value : 0);
      if (options.reverse) std::reverse(line.begin(), line.end());
      return line;
    });
    expect_graph(
        {x}, [&](const Tensors& in) { return cumsum(in[0], 1, options); }, expected);
  }
}

Array standardized(const Array& x, const Index& axes) {
  const Array centred = reference::apply(x, reference::reduce(x, axes, mean_of), std::minus());
  return reference::apply(centred, reference::reduce(x, axes, variance_of),
                          [](double a, double v) { return a / std::sqrt(v + 0.01); });
}

TEST(Normalization, AgreesWithTheReference) {
  for (const DataType type : {DataType::float32, DataType::float16}) {
    const Array x = noise({2, 6, 5, 7}, type);
    const Array scale = noise({6}, type);
    const Array bias = noise({6}, type);
    const auto per_channel = [&](const Array& y) {
      return reference::add_bias(reference::apply(y, reference::reshape(scale, {6, 1, 1}), std::multiplies()), bias);
    };
    expect_graph(
        {x, scale, bias}, [](const Tensors& in) { return instance_norm(in[0], in[1], in[2], 0.01F); },
        per_channel(standardized(x, {2, 3})));
    expect_graph(
        {x, scale, bias}, [](const Tensors& in) { return group_norm(in[0], 2, in[1], in[2], 0.01F); },
        per_channel(reference::reshape(standardized(reference::reshape(x, {2, 2, 105}), {2}), x.sizes())));
    const Array gain = noise({7}, type);
    expect_graph(
        {x, gain}, [](const Tensors& in) { return layer_norm(in[0], in[1], {}, -2, 0.01F); },
        reference::apply(standardized(x, {2, 3}), gain, std::multiplies()));
    const Array centre = noise({6}, type);
    const Array spread = reference::apply(noise({6}, type), [](double v) { return std::abs(v); });
    expect_graph(
        {x, scale, bias, centre, spread},
        [](const Tensors& in) { return batch_norm(in[0], in[1], in[2], in[3], in[4], 0.01F); },
        per_channel(Array::make(x.sizes(), type, [&](const Index& at) {
          return (x.at(at) - centre.values[at[1]]) / std::sqrt(spread.values[at[1]] + 0.01);
        })));
    expect_graph(
        {x},
        [](const Tensors& in) {
          return local_response_norm(in[0], 4, {0.5F, 0.75F, 2});
        },
        reference::map_lines(x, 1, 6, [](const Line& line) {
          Line result;
          for (int c = 0; c < 6; ++c) {
            double squares = 0;
            for (int i = std::max(c - 1, 0); i <= std::min(c + 2, 5); ++i) squares += line[i] * line[i];
            result.push_back(line[c] / std::pow(2 + 0.5 / 4 * squares, 0.75));
          }
          return result;
        }));
  }
}

TEST(Statistics, OfHalvesNeitherOverflowNorCancel) {
  const Array x =
      Array::make({1, 2, 90, 90}, DataType::float16, [](const Index& at) { return at[3] % 2 ? 1300 : 700; });
  const auto expect_all = [&](const Graph& graph, double value) {
    for (const bool fuse : {true, false}) {
      EXPECT_THAT(run_plan({x}, graph, {{Precision::fp16, fuse}}).values,
                  testing::Each(testing::DoubleNear(value, value / 1000)));
    }
  };
  expect_all([](const Tensors& in) { return mean(in[0], {2, 3}); }, 1000);
  expect_all([](const Tensors& in) { return average_pool(in[0], 90); }, 1000);
  expect_all([](const Tensors& in) { return l2_norm(in[0], 3); }, std::sqrt(45 * (1300.0 * 1300 + 700 * 700)));
  expect_all([](const Tensors& in) { return abs(instance_norm(in[0], {}, {})); }, 1);
  expect_all([](const Tensors& in) { return abs(layer_norm(in[0], {}, {})); }, 1);
}

TEST(TopK, IsTheStartOfAStableSortForAnyK) {
  const Array x = Array::make({2, 1003}, DataType::float32, [](const Index& /*at*/) { return pick(0, 400); });
  for (const std::int64_t k : {2, 7, 64, 65}) {
    const bool largest = k % 2 == 1;
    std::vector<std::int64_t> expected;
    for (std::int64_t row = 0; row < 2; ++row) {
      Index order(1003);
      std::iota(order.begin(), order.end(), 0);
      const auto key = [&](std::int64_t column) { return x.at({row, column}) * (largest ? -1 : 1); };
      std::stable_sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) { return key(a) < key(b); });
      expected.insert(expected.end(), order.begin(), order.begin() + k);
    }
    EXPECT_EQ(top_k(x.upload(), k, {.largest = largest}).indices.read<std::int64_t>(), expected) << k;
  }
  const Tensor words = Tensor::input(context(), {1, 151936});
  EXPECT_LE(explain({words}, {top_k(words, 5).indices}, {}).passes.size(), 20);
}

}  // namespace
}  // namespace gltensor::test
