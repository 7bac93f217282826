#include <algorithm>
#include <random>

#include "core/integers.h"
#include "graph/fold.h"
#include "graph/record.h"
#include "support/check.h"

namespace gltensor::graph {
namespace {

TEST(IndexAlgebra, TheLanesOfATexelShareTheirAddress) {
  Builder builder;
  const Expr slice = builder.variable(0, 10);
  for (int lane = 0; lane < 4; ++lane) {
    const Expr channel = slice * 4 + lane;
    EXPECT_EQ(quotient(channel - 8, 4).id, (slice - 2).id);
    EXPECT_EQ(quotient(channel, 16).id, quotient(slice, 4).id);
    EXPECT_EQ(remainder(channel, 4).known(), lane);
    EXPECT_EQ((channel < 12).id, (slice < 3).id);
  }
}

TEST(IndexAlgebra, AReshapeAndItsInverseCancel) {
  Builder builder;
  const Sizes sizes{3, 5, 7};
  const Expr index = builder.variable(0, 105);
  EXPECT_EQ(flatten(builder, unflatten(index, sizes), sizes).id, index.id);
  EXPECT_EQ(clamp(index, 0, 104).id, index.id);
}

TEST(IndexAlgebra, KeepsTheValueAndTheBoundsOfRandomExpressions) {
  constexpr std::int64_t kRows = 9;
  constexpr std::int64_t kColumns = 13;
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): failures must repeat
  struct Both {
    Expr expr;
    Sizes values;
  };
  for (int trial = 0; trial < 1000; ++trial) {
    Sizes expected;
    const auto element = [&](Recorder& /*recorder*/, const Exprs& at) {
      std::vector<Both> made{{at[0], {}}, {at[1], {}}};
      for (std::int64_t i = 0; i < kRows * kColumns; ++i) {
        made[0].values.push_back(i / kColumns);
        made[1].values.push_back(i % kColumns);
      }
      for (int step = 0; step < 8; ++step) {
        const Both a = made[made.size() - 1 - random() % 2];
        const Both b = made[random() % made.size()];
        const auto k = static_cast<std::int64_t>(random() % 12 + 1);
        const auto add = [&](Expr expr, const auto& plain) {
          Both& next = made.emplace_back(Both{expr, a.values});
          std::transform(a.values.begin(), a.values.end(), b.values.begin(), next.values.begin(), plain);
          const auto [low, high] = std::minmax_element(next.values.begin(), next.values.end());
          EXPECT_TRUE(expr.range().low <= *low && *high <= expr.range().high) << "trial " << trial;
        };
        switch (random() % 7) {
          case 0: add(a.expr * k + b.expr, [&](auto p, auto q) { return p * k + q; }); break;
          case 1: add(b.expr - a.expr - k, [&](auto p, auto q) { return q - p - k; }); break;
          case 2: add(quotient(a.expr, k), [&](auto p, auto) { return floor_div(p, k); }); break;
          case 3: add(remainder(a.expr, k), [&](auto p, auto) { return floor_mod(p, k); }); break;
          case 4: add(min(max(a.expr, b.expr), k), [&](auto p, auto q) { return std::min(std::max(p, q), k); }); break;
          case 5:
            add(select(a.expr * 4 <= b.expr * 2 + k, a.expr, k),
                [&](auto p, auto q) { return p * 4 <= q * 2 + k ? p : k; });
            break;
          default: add(select(equals(a.expr, k), b.expr, 0), [&](auto p, auto q) { return p == k ? q : 0; }); break;
        }
      }
      expected = made.back().values;
      return made.back().expr;
    };
    const ValuesPtr values = fold(map({"trial", {kRows, kColumns}, DataType::int64}, element));
    ASSERT_EQ(Sizes(values->data<std::int64_t>(), values->data<std::int64_t>() + values->size()), expected)
        << "trial " << trial;
  }
}

}  // namespace
}  // namespace gltensor::graph
