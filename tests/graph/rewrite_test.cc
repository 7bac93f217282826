#include "graph/rewrite.h"

#include "core/difference.h"
#include "graph/fold.h"
#include "support/offline.h"

namespace gltensor::test {
namespace {

using graph::NodePtr;
using runtime::Access;

Tensor normalized(const Tensor& x, float seed = 0) {
  const Shape channels{x.shape()[1]};
  return batch_norm(x, varied(channels, seed + 10), varied(channels, 20), varied(channels, 30), varied(channels, 40));
}

std::vector<NodePtr> nodes_under(const NodePtr& output) {
  return graph::sorted({output}, [](const graph::Node& node) { return node.inputs; });
}

std::ptrdiff_t batch_norms_under(const NodePtr& output) {
  const std::vector<NodePtr> nodes = nodes_under(output);
  return std::count_if(nodes.begin(), nodes.end(),
                       [](const NodePtr& node) { return std::holds_alternative<graph::BatchNorm>(node->meaning); });
}

void expect_folded(const Tensor& y) {
  const NodePtr& before = Access::node(y);
  const NodePtr after = graph::rewrite({before})[0];
  EXPECT_GT(batch_norms_under(before), 0) << "the caller's graph stays as it was";
  EXPECT_EQ(batch_norms_under(after), 0);
  EXPECT_LT(Difference(*fold(after), *fold(before)).relative_l2, 1e-6);
}

TEST(Rewrite, FoldsABatchNormIntoAnyConvolution) {
  const Tensor x = as_data(varied({1, 4, 5, 5}));
  expect_folded(normalized(conv2d(x, varied({6, 4, 3, 3}))));
  expect_folded(relu(normalized(conv2d(x, varied({6, 2, 3, 3}), varied({6}), {.padding = 1, .groups = 2}))) + 1);
  expect_folded(normalized(normalized(conv2d(x, as_data(varied({6, 4, 1, 1})))), 5));
  // With no loop at all, and with one so long that it is split.
  expect_folded(normalized(conv2d(x, varied({4, 1, 1, 1}), {.groups = 4})));
  expect_folded(normalized(conv2d(as_data(varied({1, 600, 3, 3})), varied({2, 600, 3, 3}))));
}

TEST(Rewrite, LeavesABatchNormThatItCannotFold) {
  const Tensor x = placeholder({4, 4, 3, 3});
  const Tensor layer = conv2d(x, varied({4, 4, 1, 1}));
  for (const Tensor& y :
       {normalized(conv2d(x, placeholder({4, 4, 1, 1}))), normalized(relu(layer)), normalized(conv2d(x, x)),
        batch_norm(layer, placeholder({4}), {}, varied({4}), varied({4}))}) {
    EXPECT_EQ(graph::rewrite({Access::node(y)})[0], Access::node(y));
  }
}

TEST(Rewrite, ScalesTheSameWeightsOnlyOnce) {
  const Tensor weights = varied({6, 4, 3, 3});
  const auto scaled = [&](float seed) {
    const Tensor y = normalized(conv2d(placeholder({1, 4, 5, 5}), weights), seed);
    for (const NodePtr& node : nodes_under(graph::rewrite({Access::node(y)})[0])) {
      if (node->shape == weights.shape()) return node;
    }
    return NodePtr();
  };
  const NodePtr first = scaled(0);
  EXPECT_NE(first, Access::node(weights));
  EXPECT_NE(scaled(1), first);
  EXPECT_EQ(scaled(0), first);
}

}  // namespace
}  // namespace gltensor::test
