// Published networks against ONNX Runtime's answers, which answers.py makes from the same inputs.
#include <cmath>

#include "cli/npy.h"
#include "cli/photo.h"
#include "cli/values.h"
#include "core/difference.h"
#include "core/files.h"
#include "core/format.h"
#include "gltensor/onnx/model.h"
#include "support/gpu.h"

namespace gltensor::test {
namespace {

Tensor answer_of(const std::string& name) {
  return cli::decode_npy(read_file(GLTENSOR_TEST_ANSWERS "/" + name + ".npy", 1 << 20), DataType::float32);
}

Tensor page(const Rect& part) {
  return crop(cli::decode_photo(context(), read_file(GLTENSOR_SAMPLES "/page.png", 1 << 20)), part) * 2 - 1;
}

Tensor paragraph() { return page({0, 0, 192, 96}); }
Tensor two_lines() { return concat({page({0, 0, 192, 48}), page({192, 118, 192, 48})}); }
Tensor spectrogram() { return reshape(answer_of("oww-mel"), {1, 76, 32, 1}) / 10 + 2; }

Tensor sound() {
  std::vector<float> samples(12560);
  for (int i = 0; i < std::ssize(samples); ++i) {
    samples[i] = static_cast<float>(std::round(8000 * std::sin(i * i / 16384.0)) + i * i % 2003 - 1001);
  }
  return Tensor::constant({1, std::ssize(samples)}, samples);
}

struct Cost {
  std::size_t passes;
  std::size_t programs;
  std::size_t gpu_bytes;

  bool operator==(const Cost&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const Cost& cost) {
    return out << text("{{{}, {}, {}}}", cost.passes, cost.programs, cost.gpu_bytes);
  }
};

struct RealNetwork {
  std::string name;
  Tensor (*input)();
  Precision precision;
  // On llvmpipe. Put a change for the better in here too.
  Cost native;
  Cost minimal;

  friend std::ostream& operator<<(std::ostream& out, const RealNetwork& network) { return out << network.name; }
};

// The spectrogram's squares pass the range of halves, so it runs in float32 alone.
const std::array<RealNetwork, 7> kRealNetworks{{
    {"ppocr-det", paragraph, Precision::fp32, {80, 42, 7354544}, {85, 35, 7391664}},
    {"ppocr-det", paragraph, Precision::fp16, {84, 43, 7500816}, {81, 38, 4133056}},
    {"ppocr-cls", two_lines, Precision::fp32, {64, 35, 2156304}, {75, 39, 2465744}},
    {"ppocr-cls", two_lines, Precision::fp16, {64, 31, 1352560}, {73, 38, 1330224}},
    {"oww-mel", sound, Precision::fp32, {5, 5, 1316368}, {6, 6, 1334480}},
    {"oww-embedding", spectrogram, Precision::fp32, {24, 16, 2201728}, {25, 10, 2142848}},
    {"oww-embedding", spectrogram, Precision::fp16, {24, 16, 1757120}, {25, 11, 1518608}},
}};

void expect_answer(const Tensor& found, const std::string& name, double tolerance) {
  const Tensor expected = answer_of(name);
  ASSERT_EQ(found.shape(), expected.shape());
  const Difference difference(cli::values_of(found), cli::values_of(expected));
  std::cout << text("{} has a relative L2 error of {:.2g}, of {} allowed\n", name, difference.relative_l2, tolerance);
  EXPECT_FALSE(difference.not_finite_alike);
  EXPECT_LE(difference.relative_l2, tolerance);
  EXPECT_LE(difference.largest_error, 10 * tolerance * difference.largest_expected);
}

class RealNetworks : public testing::TestWithParam<RealNetwork> {};

TEST_P(RealNetworks, GiveTheReferenceAnswerAtTheKnownCost) {
  const RealNetwork& network = GetParam();
  const Precision precision = network.precision;
  const Tensor x = network.input();
  // A context of its own, which has compiled nothing yet.
  GLContext fresh({.debug = true});
  Model model = Model::load(GLTENSOR_SAMPLES "/" + network.name + ".onnx", {precision});
  const std::shared_ptr<Plan> plan = model.plan(fresh, {x});
  const Cost cost{plan->passes().size(), fresh.stats().programs_compiled, plan->gpu_bytes()};
  const PlanReport explained = model.explain(fresh.capabilities(), {x});
  EXPECT_EQ(cost, (Cost{explained.passes.size(), explained.programs.size(), explained.gpu_bytes}));
  if (fresh.capabilities().renderer.starts_with("llvmpipe")) {
    EXPECT_EQ(cost, fresh.capabilities().profile == Profile::minimal ? network.minimal : network.native);
  }

  const Tensor found = plan->run({Tensor::constant(x.shape(), x.read<float>())})[0];
  expect_answer(found, network.name, precision == Precision::fp16 ? kHalfTolerance : kFloatTolerance);
}

TEST_F(RealNetworks, AreWithinTheToleranceOfHalvesWithHalfArithmetic) {
  for (const RealNetwork& network : kRealNetworks) {
    if (network.precision != Precision::fp16) continue;
    Model model = Model::load(GLTENSOR_SAMPLES "/" + network.name + ".onnx",
                              {.precision = Precision::fp16, .arithmetic = Precision::fp16});
    const Tensor x = network.input();
    const Tensor found = model.plan(context(), {x})->run({Tensor::constant(x.shape(), x.read<float>())})[0];
    expect_answer(found, network.name, kHalfTolerance);
  }
}

TEST_F(RealNetworks, TakeNoMorePassesFromTensorFlowLiteThanFromOnnx) {
  const Tensor x = spectrogram();
  const std::shared_ptr<Plan> lite = Model::load(GLTENSOR_SAMPLES "/oww-embedding.tflite").plan(context(), {x});
  EXPECT_LE(lite->passes().size(),
            Model::load(GLTENSOR_SAMPLES "/oww-embedding.onnx").explain(context().capabilities(), {x}).passes.size());
  expect_answer(lite->run({x})[0], "oww-embedding", kFloatTolerance);
}

INSTANTIATE_TEST_SUITE_P(, RealNetworks, testing::ValuesIn(kRealNetworks), [](const auto& test) {
  const std::string& name = test.param.name;
  return name.substr(name.find('-') + 1) + (test.param.precision == Precision::fp16 ? "_fp16" : "_fp32");
});

}  // namespace
}  // namespace gltensor::test
