#include "graph/fusion.h"

#include "graph/print.h"
#include "support/offline.h"

namespace gltensor::test {
namespace {

using graph::Stop;
using testing::Contains;
using testing::ElementsAre;
using testing::Pair;

/// The name of each stage, and why it ends.
std::vector<std::pair<std::string, Stop>> stages_of(const std::vector<Tensor>& outputs,
                                                    const graph::FusionOptions& options = {}) {
  std::vector<std::pair<std::string, Stop>> found;
  for (const graph::Stage& stage : graph::fuse(runtime::Access::nodes(outputs), options))
    found.emplace_back(stage.name(), stage.stop);
  return found;
}

Tensor convolved(const Tensor& x) { return conv2d(x, varied({8, x.shape()[1], 3, 3}), {.padding = 1}); }

TEST(Fusion, JoinsElementwiseWorkAndIndexMaps) {
  const Tensor y = relu(transpose(placeholder({6, 7}) + 1, {1, 0}));
  EXPECT_THAT(stages_of({y}), ElementsAre(Pair("add + transpose + relu", Stop::output)));
  EXPECT_THAT(
      stages_of({y}, {.fuse = false}),
      ElementsAre(Pair("add", Stop::fusion_off), Pair("transpose", Stop::fusion_off), Pair("relu", Stop::output)));
}

TEST(Fusion, GivesAnEpilogueToItsReductionAndNotToTheNext) {
  EXPECT_THAT(stages_of({convolved(relu(convolved(placeholder({1, 8, 32, 32}))))}),
              ElementsAre(Pair("conv2d + relu", Stop::reader_has_loop), Pair("conv2d", Stop::output)));
}

TEST(Fusion, NeverComputesAReductionTwice) {
  const Tensor y = convolved(placeholder({1, 8, 32, 32}));
  EXPECT_THAT(stages_of({relu(y), tanh(y)}), Contains(Pair("conv2d", Stop::several_readers)));
  EXPECT_THAT(stages_of({y + transpose(y, {0, 1, 3, 2})}), Contains(Pair("conv2d", Stop::read_repeatedly)));
  EXPECT_THAT(stages_of({y, relu(y)}), ElementsAre(Pair("conv2d", Stop::output), Pair("relu", Stop::output)));
}

TEST(Fusion, KeepsTheNeighboursOfAConvolutionTogether) {
  EXPECT_THAT(stages_of({reshape(convolved(placeholder({1, 8, 32, 32})), {1, 2, 4, 1024}) + 1}),
              Contains(Pair("conv2d", Stop::loses_blocking)));
}

TEST(Fusion, RepeatsNothingAndPutsNothingInALoop) {
  const Tensor x = placeholder({1, 8, 64, 64});
  EXPECT_THAT(stages_of({convolved(x * 2)}),
              ElementsAre(Pair("multiply", Stop::too_costly), Pair("conv2d", Stop::output)));
  EXPECT_THAT(stages_of({x + exp(placeholder({64}))}),
              ElementsAre(Pair("exp", Stop::too_costly), Pair("add", Stop::output)));
}

TEST(Fusion, KeepsEachStageWithinItsTexturesAndItsLength) {
  Tensor total = placeholder({100});
  for (int i = 0; i < 9; ++i) total = total + placeholder({100});
  const std::vector<graph::Stage> stages = graph::fuse({runtime::Access::node(total)}, {.most_sources = 4});
  ASSERT_EQ(stages.size(), 3);
  for (const graph::Stage& stage : stages) EXPECT_EQ(stage.sources.size(), 4);
  EXPECT_EQ(stages[0].stop, Stop::too_many_sources);

  Tensor chain = placeholder({100});
  for (int i = 0; i < 20; ++i) chain = sin(chain);
  EXPECT_THAT(stages_of({chain}), Contains(Pair("sin", Stop::too_long)));
}

TEST(Fusion, StoresValuesThatAreComparedAcrossPasses) {
  EXPECT_THAT(stages_of({top_k(exp(placeholder({4, 50})), 20).indices}), Contains(Pair("exp + copy", Stop::compared)));
}

TEST(Fusion, LeavesOutWhatDoesNotVaryWhenItMayBeHoisted) {
  const Tensor y = placeholder({100}) + exp(as_data(varied({100})));
  EXPECT_THAT(stages_of({y}), ElementsAre(Pair("exp + add", Stop::output)));
  EXPECT_THAT(stages_of({y}, {.hoist = true}), ElementsAre(Pair("add", Stop::output)));
}

TEST(Printer, ShowsAGraphAndItsStage) {
  const std::vector<graph::NodePtr> outputs = runtime::Access::nodes({sum(placeholder({3, 5}), 1) * 2.5});
  graph::Printer printer;
  EXPECT_THAT(printer.print_graph(outputs), testing::EndsWith("%3: float32 [], constant\n"
                                                              "%4: float32 [3], multiply\n"
                                                              "  result = %2[i0] * %3[]\n"));
  EXPECT_THAT(printer.print_stage(graph::fuse(outputs, {}).at(0)),
              testing::EndsWith(": float32 [3], sum + reshape + multiply\n"
                                "  total = add over k0 < 5 of %0[i0, k0]\n"
                                "  result = total * 2.5\n"
                                "  stored, as it is an output\n"));
}

}  // namespace
}  // namespace gltensor::test
