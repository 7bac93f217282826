#include <random>

#include "support/offline.h"

namespace gltensor::test {
namespace {

using compiler::Blueprint;

/// Layers that branch, change size and meet again.
Tensor tangle(const Tensor& input, unsigned seed) {
  std::mt19937 generator(seed);
  std::vector<Tensor> made{input};
  const auto any = [&] { return made[made.size() - 1 - generator() % std::min<std::size_t>(made.size(), 6)]; };
  Tensor total = full({}, 0);
  for (int i = 0; i < 30; ++i) {
    const Tensor x = any();
    const auto channels = static_cast<std::int64_t>(1 + generator() % 24);
    const Tensor y = relu(conv2d(x, varied({channels, x.shape()[1], 1, 1}), {.stride = generator() % 8 == 0 ? 2 : 1}));
    made.push_back(generator() % 4 == 0 ? keep_fp32(y) : y);
    if (generator() % 2 == 0) total = total + max(any());
  }
  return made.back() + total;
}

bool share_texels(const Blueprint::StoredTensor& a, const Blueprint::StoredTensor& b) {
  if (!a.layout.corner || a.texture != b.texture) return false;
  const auto meet = [](int start, int size, int other_start, int other_size) {
    return start < other_start + other_size && other_start < start + size;
  };
  return meet(a.layout.corner->x, a.layout.extent().width, b.layout.corner->x, b.layout.extent().width) &&
         meet(a.layout.corner->y, a.layout.extent().height, b.layout.corner->y, b.layout.extent().height);
}

/// Passes that draw to one texture, with no barrier between them, may run in any order.
void expect_no_race(const Blueprint& plan) {
  std::vector<std::size_t> written;
  std::vector<std::size_t> read;
  for (const Blueprint::Pass& pass : plan.passes) {
    const Blueprint::StoredTensor& output = plan.tensors[pass.output];
    const auto meets = [&](const std::vector<std::size_t>& tensors, const Blueprint::StoredTensor& tensor) {
      return std::any_of(tensors.begin(), tensors.end(),
                         [&](std::size_t other) { return share_texels(plan.tensors[other], tensor); });
    };
    if (pass.follows_barrier || (!written.empty() && plan.tensors[written.back()].texture != output.texture)) {
      written.clear();
      read.clear();
    }
    read.insert(read.end(), pass.sources.begin(), pass.sources.end());
    EXPECT_FALSE(meets(read, output) || meets(written, output)) << pass.name;
    for (const std::size_t source : pass.sources) EXPECT_FALSE(meets(written, plan.tensors[source])) << pass.name;
    written.push_back(pass.output);
  }
}

void expect_nothing_lost(const Blueprint& plan) {
  std::vector<bool> is_intact(plan.tensors.size());
  for (const Blueprint::Pass& pass : plan.passes) {
    for (const std::size_t source : pass.sources)
      EXPECT_TRUE(!plan.tensors[source].layout.corner || is_intact[source]) << pass.name;
    for (std::size_t i = 0; i < plan.tensors.size(); ++i)
      is_intact[i] = i == pass.output || (is_intact[i] && !share_texels(plan.tensors[i], plan.tensors[pass.output]));
  }
}

TEST(Arenas, NoPassTouchesTexelsThatAnotherStillNeeds) {
  Target target = desktop();
  target.traits.has_cheap_barriers = true;
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Tensor x = placeholder({1, 5, 21, 35});
    const Blueprint plan = blueprint_of({x}, {tangle(x, seed)}, target, {{Precision::fp16}});
    expect_no_race(plan);
    expect_nothing_lost(plan);
    const auto is_tenant = [](const Blueprint::StoredTensor& tensor) { return tensor.layout.corner.has_value(); };
    const auto waits = [](const Blueprint::Pass& pass) { return pass.follows_barrier; };
    EXPECT_EQ(std::count_if(plan.tensors.begin(), plan.tensors.end(), is_tenant), plan.passes.size() - 1);
    EXPECT_LT(std::count_if(plan.passes.begin(), plan.passes.end(), waits), plan.passes.size() - 2);
  }
}

}  // namespace
}  // namespace gltensor::test
