// Convolutions with a bias and a ReLU. Inputs stay on the GPU, and each timed run waits for the GPU to finish.
#include <cmath>

#include "bench.h"
#include "compiler/compile.h"
#include "runtime/access.h"

namespace bench {
namespace {

using namespace gltensor;

/// The arguments are the window, the channels, the side, the bits of storage, and the number of the variant.
void convolution(benchmark::State& state) {
  const std::int64_t window = state.range(0);
  const std::int64_t channels = state.range(1);
  const std::int64_t side = state.range(2);
  const compiler::Variant& variant = compiler::kVariants.at(state.range(4));
  const compiler::Tuning tuning =
      compiler::all_with(variant, {state.range(3) == 16 ? Precision::fp16 : Precision::fp32});
  state.SetLabel(std::string(variant.name));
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

void with_variants(benchmark::internal::Benchmark* family, int first, int end) {
  for (const std::vector<std::int64_t>& layer :
       {std::vector<std::int64_t>{3, 32, 128}, {3, 64, 56}, {1, 96, 56}, {1, 512, 14}}) {
    for (int variant = first; variant < end; ++variant) {
      family->Args({layer[0], layer[1], layer[2], 16, variant});
      if (variant == 0) family->Args({layer[0], layer[1], layer[2], 32, variant});
    }
  }
  family->ArgNames({"window", "channels", "side", "bits", "variant"})->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK(convolution)->Apply([](auto* family) { with_variants(family, 0, 1); });
BENCHMARK(convolution)->Name("variants")->Apply([](auto* family) {
  with_variants(family, 1, compiler::kVariants.size());
});

}  // namespace
}  // namespace bench
