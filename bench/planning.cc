// How the time to record and compile a graph grows with its operators. Its shaders are in the cache already.
#include "bench.h"

namespace bench {
namespace {

using namespace gltensor;

/// Blocks of five operators, with a branch, an index map and a reduction in each.
Plan plan_blocks(std::int64_t operators) {
  const Tensor input = Tensor::input(context(), {8, 8});
  Tensor x = input;
  for (std::int64_t i = 0; i < operators / 5; ++i) x = relu(transpose(x) * 0.5) - sum(x, 1, {.keep_dims = true});
  return compile({input}, {x});
}

void planning(benchmark::State& state) {
  const GLContext::Scope scope(context());
  plan_blocks(state.range(0));
  while (state.KeepRunning()) plan_blocks(state.range(0));
  state.counters["per_operator"] = {static_cast<double>(state.range(0)),
                                    benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

BENCHMARK(planning)->Arg(1000)->Arg(3000)->Arg(10000)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace bench
