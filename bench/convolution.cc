// Convolutions with a bias and a ReLU. Inputs stay on the GPU, and each timed run waits for the GPU to finish.
#include <cmath>

#include "bench.h"
#include "runtime/access.h"

namespace bench {
namespace {

using namespace gltensor;

constexpr int kAutomatic = 0;
constexpr int kGeneral = -1;

/// The arguments are the window, the channels, the side, the bits of storage, and the planes or one of the above.
void convolution(benchmark::State& state) {
  const std::int64_t window = state.range(0);
  const std::int64_t channels = state.range(1);
  const std::int64_t side = state.range(2);
  const auto variant = static_cast<int>(state.range(4));
  const runtime::Tuning tuning{
      .options = {.precision = state.range(3) == 16 ? Precision::fp16 : Precision::fp32},
      .convolution = {.general = variant == kGeneral, .planes = std::max(variant, 0), .draw_per_bank = true}};
  const GLContext::Scope scope(context());
  const Shape shape{1, channels, side, side};
  const Shape kernel{channels, channels, window, window};
  const float scale = std::sqrt(3.0F / static_cast<float>(channels * window * window));
  const Tensor input = Tensor::input(context(), shape);
  const Tensor output =
      conv2d(input, Tensor::constant(kernel, noise(kernel.elements(), scale)),
             Tensor::constant({channels}, noise(channels)), {.padding = window / 2, .activation = Activation::relu});
  Plan plan = runtime::Access::compile({input}, {output}, tuning);
  const Tensor frame = Tensor::from(context(), shape, noise(shape.elements()));
  const auto run = [&] {
    plan.run({frame});
    context().finish();
  };
  run();
  while (state.KeepRunning()) run();
  const auto operations = static_cast<double>(2 * kernel.elements() * side * side);
  state.counters["FLOP"] = {operations, benchmark::Counter::kIsIterationInvariantRate};
  state.counters["draws"] = plan.passes().at(0).draws;
}

void with_variants(benchmark::internal::Benchmark* family, const std::vector<int>& variants) {
  for (const std::vector<std::int64_t>& layer :
       {std::vector<std::int64_t>{3, 32, 128}, {3, 64, 56}, {1, 96, 56}, {1, 512, 14}}) {
    for (const int variant : variants) {
      family->Args({layer[0], layer[1], layer[2], 16, variant});
      if (variant == kAutomatic) family->Args({layer[0], layer[1], layer[2], 32, variant});
    }
  }
  family->ArgNames({"window", "channels", "side", "bits", "variant"})->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK(convolution)->Apply([](auto* family) { with_variants(family, {kAutomatic}); });
BENCHMARK(convolution)->Name("variants")->Apply([](auto* family) { with_variants(family, {kGeneral, 1, 2, 4}); });

}  // namespace
}  // namespace bench
