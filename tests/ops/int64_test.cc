// int64 past 32 bits, against the CPU's own.
#include <cmath>
#include <numeric>

#include "support/array.h"

namespace gltensor::test {
namespace {

using testing::ElementsAre;
using Values = std::vector<std::int64_t>;

constexpr std::int64_t kWord = std::int64_t{1} << 32;

std::int64_t wrap(std::uint64_t bits) { return static_cast<std::int64_t>(bits); }

/// The edges of each word, and then numbers of every length.
Values awkward_values(std::size_t count) {
  Values values{0,     1,      -1,        2,         -3,         7,         INT32_MAX, INT32_MIN,     kWord / 2,
                kWord, -kWord, kWord - 1, kWord + 1, -kWord - 1, INT64_MAX, INT64_MIN, INT64_MAX - 1, INT64_MIN + 1};
  while (values.size() < count)
    values.push_back(wrap(std::uint64_t{generator()()} << 32 | generator()()) >> pick(0, 62));
  return values;
}

Tensor given(const Values& values, const Shape& shape) { return Tensor::from(context(), shape, values); }
Tensor given(const Values& values) { return given(values, {std::ssize(values)}); }
Values values_of(const Tensor& x) { return cast(x, DataType::int64).read<std::int64_t>(); }

struct Binary {
  const char* name;
  Tensor (*function)(const Operand&, const Operand&);
  std::int64_t (*expected)(std::int64_t, std::int64_t);
};

TEST(Int64, ArithmeticIsExact) {
  using I = std::int64_t;
  using U = std::uint64_t;
  static constexpr auto kRest = [](I a, I b) { return b == 0 || b == -1 ? 0 : a % b; };
  const auto power = [](I a, I b) {
    U result = b < 0 && a != 1 && a != -1 ? 0 : 1;
    for (int bit = 63; bit >= 0; --bit) result *= result * (b >> bit & 1 ? U(a) : 1);
    return wrap(result);
  };
  const std::vector<Binary> operations{
      {"+", operator+, [](I a, I b) { return wrap(U(a) + U(b)); }},
      {"-", operator-, [](I a, I b) { return wrap(U(a) - U(b)); }},
      {"*", operator*, [](I a, I b) { return wrap(U(a) * U(b)); }},
      {"/", operator/, [](I a, I b) { return b == 0 || b == -1 ? wrap(U(a) * U(b)) : a / b; }},
      {"fmod", fmod, kRest},
      {"mod", mod, [](I a, I b) { return kRest(a, b) != 0 && (a < 0) != (b < 0) ? kRest(a, b) + b : kRest(a, b); }},
      {"pow", pow, power},
      {"minimum", minimum, [](I a, I b) { return std::min(a, b); }},
      {"maximum", maximum, [](I a, I b) { return std::max(a, b); }},
      {"<", operator<, [](I a, I b) -> I { return a < b; }},
      {">=", operator>=, [](I a, I b) -> I { return a >= b; }},
      {"==", operator==, [](I a, I b) -> I { return a == b; }}};
  const Values values = awkward_values(150);
  const Tensor rows = given(values, {150, 1});
  for (const Binary& operation : operations) {
    const Values found = values_of(operation.function(rows, given(values)));
    for (std::size_t i = 0; i < found.size(); ++i) {
      const I a = values[i / values.size()];
      const I b = values[i % values.size()];
      ASSERT_EQ(found[i], operation.expected(a, b)) << a << ' ' << operation.name << ' ' << b;
    }
  }
}

TEST(Int64, ConvertsAsTheCpuDoes) {
  Values values = awkward_values(300);
  // Just past a tie, by a bit that is shifted out.
  values.push_back((std::int64_t{1} << 60) + (std::int64_t{1} << 36) + 1);
  const Tensor x = given(values);
  const std::vector<float> rounded = cast(x, DataType::float32).read<float>();
  const Values low = values_of(cast(x, DataType::int16));
  const Values sizes = values_of(abs(x) * sign(-x));
  for (std::size_t i = 0; i < values.size(); ++i) {
    EXPECT_EQ(rounded[i], static_cast<float>(values[i])) << values[i];
    EXPECT_EQ(low[i], static_cast<std::int16_t>(values[i]));
    EXPECT_EQ(sizes[i], wrap(0 - static_cast<std::uint64_t>(values[i])));
  }
  EXPECT_THAT(values_of(cast(given({kWord, 0}), DataType::boolean)), ElementsAre(1, 0));
  EXPECT_THAT(
      values_of(Tensor::from(context(), {7}, {3e9F, -2.75F, -0x1.8p40F, 0x1.fffffep62F, 1e19F, -INFINITY, NAN})),
      ElementsAre(3000000000, -2, -0x18000000000, 0x7fffff8000000000, INT64_MAX, INT64_MIN, 0));
}

TEST(Int64, ReducesExactly) {
  const Values values = awkward_values(15003);
  const Tensor x = given(values, {3, 5001});
  Values sums(3);
  Values products(3, 1);
  for (std::size_t i = 0; i < values.size(); ++i) {
    sums[i / 5001] = wrap(static_cast<std::uint64_t>(sums[i / 5001]) + values[i]);
    if (i % 5001 >= 4990) products[i / 5001] = wrap(static_cast<std::uint64_t>(products[i / 5001]) * values[i]);
  }
  EXPECT_EQ(values_of(sum(x, 1)), sums);
  EXPECT_EQ(values_of(cumsum(x, 1)).back(), sums[2]);
  EXPECT_EQ(values_of(prod(slice(x, {.axis = 1, .start = 4990}), 1)), products);
  EXPECT_THAT(values_of(min(x)), ElementsAre(INT64_MIN));
  const Tensor near = given({kWord + 5, kWord + INT32_MAX + 7, -1, kWord + 6});
  EXPECT_THAT(values_of(max(near)), ElementsAre(kWord + INT32_MAX + 7));
  EXPECT_THAT(values_of(top_k(near, 3).indices), ElementsAre(1, 3, 0));
  EXPECT_THAT(values_of(matmul(given({100000, 3}, {1, 2}), given({100000, 1}, {2, 1}))), ElementsAre(10000000003));
  EXPECT_THAT(values_of(max(given({}, {0}))), ElementsAre(INT64_MIN));

  const Tensor white = broadcast_to(Tensor::from(context(), {}, {std::uint8_t{255}}), {3000, 4000});
  EXPECT_THAT(values_of(sum(cast(white, DataType::int64))), ElementsAre(3060000000));
}

TEST(Int64, TakesSentinelsAndTablesOfThem) {
  const Tensor x = given({-3, 0, 2});
  EXPECT_THAT(values_of(clip(x, 0, INT64_MAX)), ElementsAre(0, 0, 2));
  EXPECT_THAT(values_of(where(x < 0, INT64_MIN, x)), ElementsAre(INT64_MIN, 0, 2));
  EXPECT_THAT(values_of(gather(Tensor::constant({3}, Values{INT64_MAX, 1, -kWord}), x)),
              ElementsAre(INT64_MAX, INT64_MAX, -kWord));
  // Out of range, and not an index of 0 or 1.
  EXPECT_THAT(values_of(gather(x, given({kWord, -kWord + 1}).eval())), ElementsAre(2, -3));
}

TEST(Int64, GoesThroughPlansReadsAndBuffers) {
  const Tensor total = Tensor::input(context(), {}, DataType::int64);
  const Tensor steps = Tensor::input(context(), {2, 3}, DataType::int64);
  Plan plan = compile({total, steps}, {total * 1000 + max(steps), steps * given({kWord + 1}, {}).eval()});
  Tensors results{given({1}, {}), given({1, 2, 3, 4, 5, 6}, {2, 3})};
  const Tensor first = results[1];
  for (int run = 0; run < 5; ++run) results = plan.run({results[0], run % 2 == 0 ? first : (first + 0).eval()});
  EXPECT_THAT(results[0].read_async().get<std::int64_t>(), ElementsAre(1006006006006006));
  EXPECT_EQ(results[0].shape(), Shape{});

  GLBufferTensor buffer(context(), {2, 3}, DataType::int64);
  (-results[1]).write_to(buffer);
  EXPECT_EQ(GLMapGuard(buffer).values<std::int64_t>()[5], -6 * (kWord + 1));
  EXPECT_EQ(values_of(-Tensor::from_buffer(buffer)), values_of(results[1]));
}

}  // namespace
}  // namespace gltensor::test
