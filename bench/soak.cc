// Whether memory and GL objects stay flat over a long life. Each reports its growth after the first fifth.
#include <gltensor/onnx/model.h>
#include <malloc.h>

#include "bench.h"

namespace bench {
namespace {

using namespace gltensor;

void soak(benchmark::State& state, const std::function<void(GLContext&, std::int64_t)>& step) {
  GLContext own;
  const auto measure = [&] {
    const struct mallinfo2 heap = mallinfo2();
    const ContextStats stats = own.stats();
    return std::array{static_cast<double>(heap.uordblks + heap.hblkhd), static_cast<double>(stats.live_objects),
                      static_cast<double>(stats.live_bytes)};
  };
  std::array<double, 3> settled{};
  for (std::int64_t i = 0; state.KeepRunning(); ++i) {
    if (i == static_cast<std::int64_t>(state.max_iterations) / 5) settled = measure();
    step(own, i);
  }
  const std::array<double, 3> last = measure();
  state.counters["heap_bytes"] = last[0];
  state.counters["heap_growth"] = last[0] - settled[0];
  state.counters["object_growth"] = last[1] - settled[1];
  state.counters["gpu_growth"] = last[2] - settled[2];
}

void classify(GLContext& own, Model& model, std::int64_t side) {
  const Tensor frame = Tensor::from(own, {1, 3, side, side}, std::vector<float>(3 * side * side, 0.5F));
  benchmark::DoNotOptimize(model.run(own, {frame})[0].read_async().get<float>());
}

void soak_frames(benchmark::State& state) {
  Model model = Model::load(GLTENSOR_SOAK_MODEL);
  soak(state, [&](GLContext& own, std::int64_t /*frame*/) { classify(own, model, 16); });
}

void soak_models(benchmark::State& state) {
  soak(state, [](GLContext& own, std::int64_t cycle) {
    Model model = Model::load(GLTENSOR_SOAK_MODEL);
    // More shapes than the caches hold programs for.
    classify(own, model, 8 + cycle % 100);
  });
}

BENCHMARK(soak_frames)->Iterations(20000)->UseRealTime();
BENCHMARK(soak_models)->Iterations(1000)->UseRealTime();

}  // namespace
}  // namespace bench
