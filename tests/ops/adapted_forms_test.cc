// The forms that the compiler gives a reduction only where they are faster, forced here on every driver.
#include <cmath>

#include "compiler/winograd.h"
#include "graph/pieces.h"
#include "graph/rewrite.h"
#include "runtime/access.h"
#include "support/reference.h"

namespace gltensor::test {
namespace {

using runtime::Access;

struct PlainLayer {
  Array x;
  Array weights;
  reference::Geometry geometry{{1, 1}, {1, 1}, {1, 1}, {1, 1}};

  [[nodiscard]] Array expected() const { return reference::conv(x, weights, geometry, 1); }
  [[nodiscard]] Array by_winograd(Precision precision) const {
    const auto graph = [&](const Tensors& in) {
      const Tensor direct = conv2d(in[0], weights.constant(), {.padding = geometry.padding()});
      return keep_fp32(Access::tensor(
          compiler::by_winograd(*Access::node(direct), [](const compiler::Winograd& /*passes*/) { return true; })));
    };
    return run_plan({x}, graph, {{precision}});
  }
};

double relative_l2(const Array& actual, const Array& expected) {
  const auto size_of = [](const Array& x) {
    return std::sqrt(reference::sum(reference::apply(x, x, std::multiplies()).values));
  };
  return size_of(reference::apply(actual, expected, std::minus())) / size_of(expected);
}

TEST(Winograd, AgreesWithTheReferenceWhereTilesAreCutShort) {
  const std::array<PlainLayer, 3> layers{
      {{noise({2, 9, 7, 13}), noise({13, 9, 3, 3})},
       {noise({30, 8, 3, 3}), noise({8, 8, 3, 3}), {{1, 1}, {1, 1}, {0, 0}, {0, 0}}},
       {noise({1, 21, 22, 5}), noise({9, 21, 3, 3}), {{1, 1}, {1, 1}, {0, 5}, {2, 1}}}}};
  for (const PlainLayer& layer : layers) {
    EXPECT_LT(relative_l2(layer.by_winograd(Precision::fp32), layer.expected()), 2e-6)
        << layer.x.shape[1] << " channels";
    // A tile's corner, which is all that the second layer has, takes about twice the error of the whole.
    const double limit = layer.x.shape[2] == 3 ? 5e-3 : 2.5e-3;
    EXPECT_LT(relative_l2(layer.by_winograd(Precision::fp16), layer.expected()), limit)
        << layer.x.shape[1] << " channels";
  }
}

TEST(Winograd, AValueThatIsNotFiniteReachesOnlyItsOwnWindows) {
  PlainLayer layer{noise({2, 9, 7, 13}), noise({13, 9, 3, 3})};
  layer.x.values[0] = INFINITY;
  layer.x.values[200] = NAN;
  layer.x.values.back() = -HUGE_VAL;
  EXPECT_TRUE(agree(layer.by_winograd(Precision::fp16), layer.expected(), 0.25));
}

TEST(Winograd, ProductsThatOverflowHalvesAreNotUsed) {
  const PlainLayer layer{reference::apply(noise({2, 9, 7, 13}), [](double v) { return v * 16384; }),
                         noise({13, 9, 3, 3})};
  EXPECT_LT(relative_l2(layer.by_winograd(Precision::fp16), layer.expected()), 2.5e-3);
}

/// The same graph, with its one reduction cut up.
Tensor in_pieces(const Tensor& result, std::int64_t pieces) {
  int found = 0;
  const auto cut = [&](const graph::NodePtr& node, const graph::Node& /*original*/) -> graph::NodePtr {
    return node->as<graph::Reduce>() && ++found == 1 ? graph::in_pieces(*node, pieces) : nullptr;
  };
  const graph::NodePtr node = graph::replace_nodes({Access::node(result)}, cut)[0];
  EXPECT_GE(found, 1);
  return Access::tensor(node);
}

TEST(Pieces, GiveWhatTheWholeLoopDoes) {
  const Array x = noise({2, 45, 3, 11});
  const Array weights = noise({7, 45, 3, 3});
  const std::array<Graph, 6> graphs{
      [&](const Tensors& in) { return conv2d(in[0], weights.constant(), {.padding = 1}); },
      [](const Tensors& in) {
        return max(in[0], {2, 3});
      },
      [](const Tensors& in) {
        return variance(in[0] + 100, {2, 3});
      },
      [](const Tensors& in) { return softmax(where(in[0] > 1, in[0] * 30, -INFINITY) + 0, 1); },
      [](const Tensors& in) { return argmax(round(in[0]), 1, {.last = true}); },
      [](const Tensors& in) { return top_k(round(in[0]), 5, {.axis = 1}).indices; }};
  for (std::size_t i = 0; i < graphs.size(); ++i) {
    const Array whole = Array::of(graphs[i]({x.constant()}));  // on the CPU
    for (const std::int64_t pieces : {2, 7}) {
      const Array found = run_plan({x}, [&](const Tensors& in) { return in_pieces(graphs[i](in), pieces); });
      EXPECT_TRUE(agree(found, whole, 1e-4)) << "graph " << i << " in " << pieces;
    }
  }
}

}  // namespace
}  // namespace gltensor::test
