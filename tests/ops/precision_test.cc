// What half storage and drivers' algebra would get wrong.
#include <cmath>

#include "support/array.h"

namespace gltensor::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsNan;

Array filled(const Index& sizes, double value, DataType type = DataType::float32) {
  return Array::make(sizes, type, [&](const Index& /*at*/) { return value; });
}

void expect_in_halves(const std::vector<Array>& inputs, const Graph& graph, const Array& expected, double error = 0) {
  for (const bool fuse : {true, false})
    EXPECT_TRUE(agree(run_plan(inputs, graph, {{Precision::fp16, fuse}}), expected, error))
        << (fuse ? "fused" : "unfused");
}

TEST(Halves, AFiniteValueSaturates) {
  const auto kind_of = [](const Index& at, const std::array<double, 5>& values) { return values[at[1]]; };
  const Array x = Array::make({4, 5}, DataType::float32, [&](const Index& at) {
    return kind_of(at, {8e37, -65520, HUGE_VAL, NAN, 3e4});
  });
  const Array expected = Array::make({4, 5}, x.type, [&](const Index& at) {
    return kind_of(at, {65504, -65504, HUGE_VAL, NAN, 65504});
  });
  expect_in_halves(
      {x}, [](const Tensors& in) { return in[0] * 4; }, expected);
}

TEST(Halves, AMaskedRowOfAttentionStaysFinite) {
  const Array allowed = Array::make({8, 32}, DataType::boolean, [](const Index& at) { return at[1] < at[0] / 2 * 2; });
  const auto shares = [&](DataType type) {
    return Array::make({8, 32}, type, [&](const Index& at) {
      return at[0] < 2 ? 1.0 / 32 : allowed.at(at) / static_cast<double>(at[0] & ~1);
    });
  };
  const auto scores = [](const Tensor& q) { return matmul(q, full({q.shape()[1], 32}, 1, q.type())); };
  expect_in_halves(
      {filled({8, 20}, -2), allowed}, [&](const Tensors& in) { return softmax(where(in[1], scores(in[0]), -3.4e38)); },
      shares(DataType::float32), 1e-3);
  const Array mask =
      Array::make({8, 32}, DataType::float32, [&](const Index& at) { return (allowed.at(at) - 1) * 1e9; });
  expect_in_halves(
      {filled({8, 20}, -2), mask}, [&](const Tensors& in) { return softmax(scores(in[0]) + in[1]); },
      shares(DataType::float32), 1e-3);
  const auto masked_twice = [&](const Tensors& in) {
    const Tensor low = where(in[1], full({}, 0, DataType::float16), -65504);
    return softmax(scores(in[0]) + low + low);
  };
  expect_in_halves({filled({8, 20}, -2, DataType::float16), allowed}, masked_twice, shares(DataType::float16), 1e-3);
}

TEST(Halves, ACastOrAFloat16ResultOverflows) {
  expect_in_halves(
      {filled({20}, 60000)},
      [](const Tensors& in) { return cast(cast(in[0] + 5520, DataType::float16), DataType::float32) - 1; },
      filled({20}, HUGE_VAL));
  expect_in_halves(
      {filled({20}, 60000, DataType::float16)}, [](const Tensors& in) { return in[0] * -2; },
      filled({20}, -HUGE_VAL, DataType::float16));
}

TEST(Halves, WhatBecomesAnIndexOrAStepStaysFloat32) {
  const Array ids = Array::make({32}, DataType::float32, [](const Index& at) { return 20001 + 301 * at[0]; });
  const auto of_ids = [&](DataType type, const std::function<double(double)>& function) {
    return Array::make({32}, type, [&](const Index& at) { return function(ids.at(at)); });
  };
  expect_in_halves(
      {ids},
      [](const Tensors& in) {
        return gather(arange(0, 30000, 1, DataType::int32), cast(flip(flip(in[0], 0) / 3, 0), DataType::int64));
      },
      of_ids(DataType::int32, [](double id) { return std::floor(id / 3); }));
  expect_in_halves(
      {ids}, [](const Tensors& in) { return fmod(in[0], 7); },
      of_ids(ids.type, [](double id) { return std::fmod(id, 7); }));
  expect_in_halves(
      {ids}, [](const Tensors& in) { return in[0] == 20302; },
      of_ids(DataType::boolean, [](double id) { return id == 20302; }));
  expect_in_halves(
      {ids}, [](const Tensors& in) { return sin(in[0]); }, of_ids(ids.type, [](double id) { return std::sin(id); }),
      1e-3);
  expect_in_halves(
      {ids}, [](const Tensors& in) { return quantize(in[0], 1, full({}, 0, DataType::int16)); },
      of_ids(DataType::int16, [](double id) { return id; }));
  const Array close = Array::make({32}, DataType::float32, [](const Index& at) { return at[0] == 9 ? 1.0001 : 1; });
  expect_in_halves({close}, [](const Tensors& in) { return argmax(in[0], 0); }, {{}, DataType::int64, {9}});
}

TEST(Halves, ASamplingGridStaysFloat32) {
  constexpr std::int64_t kWidth = 3840;
  const Array stripes = Array::make({1, 1, 1, kWidth}, DataType::float32, [](const Index& at) { return at[3] % 2; });
  const Array grid = Array::make({1, 1, kWidth, 2}, DataType::float32, [](const Index& at) {
    return at[3] == 1 ? 0 : static_cast<double>(2 * at[2]) / (kWidth - 1) - 1;
  });
  const auto warp = [](const Tensor& image, const Tensor& points) {
    return grid_sample(image, points, {.align_corners = true});
  };
  const Array identity{{2, 2}, DataType::float32, {1, 0, 0, 1}};
  expect_in_halves(
      {stripes, grid}, [&](const Tensors& in) { return warp(in[0], in[1]); }, stripes, 2e-3);
  expect_in_halves(
      {stripes, filled(grid.sizes(), 0)}, [&](const Tensors& in) { return warp(in[0], grid.constant() + in[1]); },
      stripes, 2e-3);
  expect_in_halves(
      {stripes, identity}, [&](const Tensors& in) { return warp(in[0], matmul(grid.constant(), in[1])); }, stripes,
      2e-3);
  // This one is computed when the plan is compiled.
  expect_in_halves(
      {stripes}, [&](const Tensors& in) { return warp(in[0], grid.upload() * 2 / 2); }, stripes, 2e-3);
}

// Rounded to halves, the loud constant would leave nothing of the quiet ripple.
TEST(Halves, ASignalStaysFloat32IfWhatIsFilteredFromItDoes) {
  const Array signal = Array::make({1, 1, 200}, DataType::float32, [](const Index& at) { return 4096 + at[2] % 2; });
  const Array taps = Array::make({1, 1, 32}, DataType::float32, [](const Index& at) { return at[2] % 2 * 2 - 1; });
  expect_in_halves(
      {signal}, [&](const Tensors& in) { return keep_fp32(conv(in[0], taps.constant())); },
      Array::make({1, 1, 169}, DataType::float32, [](const Index& at) { return at[2] % 2 == 0 ? 16 : -16; }));
}

TEST(Halves, StateThatIsKeptInFloat32GoesOnMoving) {
  const auto after_frames = [](const std::function<Tensor(const Tensor&)>& keep) {
    const Tensor state = Tensor::input(context(), {5, 5});
    const Tensor frame = Tensor::input(context(), {5, 5});
    Plan plan = compile({state, frame}, {keep(state + (frame - state) * 0x1p-13)}, {Precision::fp16});
    Tensor smoothed = full({5, 5}, 1);
    for (int i = 0; i < 40; ++i) smoothed = plan.run({smoothed, full({5, 5}, 2)})[0];
    return smoothed.read<float>();
  };
  EXPECT_THAT(after_frames([](const Tensor& x) { return x; }), Each(1));
  EXPECT_THAT(after_frames(keep_fp32), Each(testing::FloatNear(2 - std::pow(1 - 0x1p-13F, 40.F), 1e-5)));
}

TEST(Sums, AreNotRewrittenAsIfFloatsWereExact) {
  const Tensor x = Tensor::from(context(), {4}, {1.3F, 2.7F, -0.6F, 5.5F});
  const Tensor big = Tensor::from(context(), {4}, std::vector(4, 12582912.F));
  for (const Tensor& whole : {(x + 12582912) - 12582912, (big + x) - big, -(big - (x + big)), (x + big) + -big,
                              (x - big) + big, (((x + big) - big) + big) - big}) {
    EXPECT_THAT(whole.read<float>(), ElementsAre(1, 3, -1, 6));
  }
  // Knuth's two-sum, which gives what a sum has lost.
  const Tensor total = big + x;
  const Tensor part = total - big;
  EXPECT_THAT(((big - (total - part)) + (x - part)).read<float>(), ElementsAre(1.3F - 1, 2.7F - 3, 1 - 0.6F, -0.5));

  const Tensor special = Tensor::from(context(), {3}, {INFINITY, NAN, 2.F});
  EXPECT_THAT((special - special).read<float>(),
              ElementsAre(IsNan(), IsNan(), 0));  // NOLINT(misc-redundant-expression)
  const auto scalar = [](float value) { return Tensor::from(context(), {1}, {value}); };
  const Tensor small = scalar(0x1p-4F);
  EXPECT_THAT((small * scalar(0x1p127F) + small * scalar(0x1.8p127F)).read<float>(), ElementsAre(0x1.4p124F));
}

}  // namespace
}  // namespace gltensor::test
