#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "support/reference.h"

namespace gltensor::test {
namespace {

using testing::ElementsAre;

Array float_list(const std::vector<double>& values) {
  return Array::make({static_cast<std::int64_t>(values.size())}, DataType::float32,
                     [&](const Index& at) { return static_cast<float>(values[at[0]]); });
}

/// Special values, the edges of each function's domain and range, and a spread over all magnitudes.
Array probes() {
  std::vector<double> values{NAN};
  const auto add = [&](double value) { values.insert(values.end(), {value, -value}); };
  for (const double value : {0.0, 1.0, 0.5, 1.5, 2.5, 0.999999, 1.000001, 44.0, 87.0, 88.7, 89.2, 1e3, 8388609.0, 3e9,
                             1e30, double{FLT_MAX}, HUGE_VAL, std::numbers::pi, std::numbers::pi / 2}) {
    add(value);
  }
  for (int i = 1; i < 400; ++i) add(i / 61.0);
  for (int i = -150; i < 150; ++i) add(std::pow(1.7, i));
  return float_list(values);
}

Array as_floats(const Array& exact) {
  return reference::apply(exact, [](double v) { return std::abs(v) > FLT_MAX ? v * HUGE_VAL : static_cast<float>(v); });
}

double softplus_of(double x) { return x > 50 ? x : std::log1p(std::exp(x)); }

struct Function {
  const char* name;
  std::function<Tensor(const Tensor&)> ours;
  reference::Unary exact;
  double relative = 2e-6;
  double absolute = 1e-37;  // subnormal results may be flushed
};

#define SAME_AS_STD(name, ...)                                                                         \
  Function {                                                                                           \
#name, [](const Tensor& x) { return name(x); }, [](double x) { return std::name(x); }, __VA_ARGS__ \
  }

TEST(Elementwise, FunctionsAreAccurateOverTheWholeRangeOfFloats) {
  // GLSL allows exp an error of 3 + 2|x| units in the last place.
  constexpr double kExpError = 2.2e-5;
  const std::vector<Function> functions{
      SAME_AS_STD(abs, 0),
      SAME_AS_STD(floor, 0),
      SAME_AS_STD(ceil, 0),
      SAME_AS_STD(sqrt),
      SAME_AS_STD(exp, kExpError),
      SAME_AS_STD(log),
      SAME_AS_STD(erf),
      SAME_AS_STD(sin),
      SAME_AS_STD(cos),
      SAME_AS_STD(tan),
      SAME_AS_STD(asin),
      SAME_AS_STD(acos),
      SAME_AS_STD(atan),
      SAME_AS_STD(sinh, kExpError),
      SAME_AS_STD(cosh, kExpError),
      SAME_AS_STD(tanh),
      SAME_AS_STD(asinh),
      SAME_AS_STD(acosh),
      SAME_AS_STD(atanh),
      {"round", [](const Tensor& x) { return round(x); }, [](double x) { return std::nearbyint(x); }, 0},
      {"sign", sign, [](double x) { return x > 0 ? 1 : (x < 0 ? -1 : x); }, 0},
      {"relu", relu, [](double x) { return x < 0 ? 0 : x; }, 0},
      {"relu6", relu6, [](double x) { return x < 0 ? 0 : (x > 6 ? 6 : x); }, 0},
      {"times zero", [](const Tensor& x) { return x * 0; }, [](double x) { return x * 0; }, 0},
      {"reciprocal", [](const Tensor& x) { return 1 / x; }, [](double x) { return 1 / x; }, 3e-7},
      {"leaky_relu", [](const Tensor& x) { return leaky_relu(x, 0.25); }, [](double x) { return x < 0 ? x / 4 : x; },
       0},
      {"sigmoid", sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }, kExpError},
      {"softplus", softplus, softplus_of, kExpError},
      {"softsign", softsign, [](double x) { return x / (1 + std::abs(x)); }},
      {"mish", mish, [](double x) { return x * std::tanh(softplus_of(x)); }, kExpError, 1e-35},
      {"elu", [](const Tensor& x) { return elu(x, 2); }, [](double x) { return x < 0 ? 2 * std::expm1(x) : x; }},
      {"celu", [](const Tensor& x) { return celu(x, 2); }, [](double x) { return x < 0 ? 2 * std::expm1(x / 2) : x; }},
      {"selu", [](const Tensor& x) { return selu(x, 2, 0.5); }, [](double x) { return x < 0 ? std::expm1(x) : x / 2; }},
      {"hard_sigmoid", [](const Tensor& x) { return hard_sigmoid(x); },
       [](double x) { return std::clamp(x / 5 + 0.5, 0.0, 1.0); }, 0, 2e-7},
      {"hard_swish", hard_swish, [](double x) { return x * std::clamp(x / 6 + 0.5, 0.0, 1.0); }, 2e-6, 3e-7},
      {"gelu", gelu, [](double x) { return x * ((1 + std::erf(x / std::sqrt(2))) / 2); }, 2e-6, 1e-6},
      {"gelu_tanh", gelu_tanh,
       [](double x) { return x * ((1 + std::tanh(0.7978845608 * (x + 0.044715 * x * x * x))) / 2); }, 2e-6, 1e-6},
  };
  const Array x = probes();
  for (const Function& function : functions) {
    const Array expected = as_floats(reference::apply(x, function.exact));
    for (const Tensor& input : {x.upload(), x.constant()}) {
      EXPECT_TRUE(agree(Array::of(function.ours(input)), expected, function.absolute, function.relative))
          << function.name;
    }
  }
}

struct Operation {
  const char* name;
  Tensor (*ours)(const Operand&, const Operand&);
  reference::Binary exact;
  double relative = 0;
};

/// Each value with each other.
void expect_table(const Array& values, const std::vector<Operation>& operations) {
  const Array column = reference::reshape(values, {values.shape[0], 1});
  for (const Operation& operation : operations) {
    Array expected = reference::apply(column, values, operation.exact);
    if (is_floating(values.type)) expected = as_floats(expected);
    for (const Tensor& result :
         {operation.ours(column.upload(), values.upload()), operation.ours(column.constant(), values.constant())}) {
      EXPECT_TRUE(agree(Array::of(cast(result, values.type)), expected, 1e-37, operation.relative)) << operation.name;
    }
  }
}

std::vector<Operation> with_comparisons(std::vector<Operation> operations) {
  operations.insert(operations.end(), {{"==", operator==, std::equal_to()},
                                       {"!=", operator!=, std::not_equal_to()},
                                       {"<", operator<, std::less()},
                                       {"<=", operator<=, std::less_equal()},
                                       {">", operator>, std::greater()},
                                       {">=", operator>=, std::greater_equal()},
                                       {"maximum", maximum,
                                        [](double a, double b) {
                                          return reference::max({a, b});
                                        }},
                                       {"minimum", minimum, [](double a, double b) {
                                          return -reference::max({-a, -b});
                                        }}});
  return operations;
}

double floored_mod(double a, double b) {
  const double rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

TEST(Elementwise, FloatArithmeticFollowsIeeeForEveryPairOfSpecialValues) {
  expect_table(float_list({NAN, HUGE_VAL, -HUGE_VAL, 0.0,   -0.0, 1,   -1,    0.5,  -0.5,      2,   -2,
                           3,   -3,       0.1,       -7.25, 33,   -41, 1e-20, 1e20, -16777216, 3e38}),
               with_comparisons({{"+", operator+, std::plus(), 1.2e-7},
                                 {"-", operator-, std::minus(), 1.2e-7},
                                 {"*", operator*, std::multiplies(), 1.2e-7},
                                 {"/", operator/, std::divides(), 3e-7},
                                 {"fmod", fmod, [](double a, double b) { return std::fmod(a, b); }},
                                 {"mod", mod, floored_mod, 1.2e-7},
                                 {"pow", pow, [](double a, double b) { return std::pow(a, b); }, 3e-5}}));
}

TEST(Elementwise, TheQuickFormsForANumberGiveWhatThoseForATensorDo) {
  const Array x = float_list({NAN, HUGE_VAL, -HUGE_VAL, 0, -0.0, 1, -1, 6, 7, 0.1, 21, -1e30, 3e38, 1e-30});
  const std::array<Tensor (*)(const Tensor&, const Operand&), 6> functions{
      [](const Tensor& a, const Operand& b) { return a / b; },
      [](const Tensor& a, const Operand& b) { return maximum(a, b); },
      [](const Tensor& a, const Operand& b) { return minimum(b, a); },
      [](const Tensor& a, const Operand& b) { return minimum(maximum(a, 0), b); },
      [](const Tensor& a, const Operand& b) { return minimum(maximum(a, b), 1); },
      [](const Tensor& a, const Operand& b) { return where(a < b, a * 0.25, a); }};
  for (const double number : {0.0, 7.0, -0.5, double{INFINITY}, double{NAN}}) {
    const Array all = reference::apply(x, [&](double /*value*/) { return number; });
    for (std::size_t i = 0; i < functions.size(); ++i) {
      EXPECT_TRUE(
          agree(Array::of(functions[i](x.upload(), number)), Array::of(functions[i](x.upload(), all.upload())), 0))
          << "function " << i << " with " << number;
    }
  }
}

TEST(Elementwise, ExactQuotientsAndPowersAreExact) {
  const Array counts =
      Array::make({2000}, DataType::float32, [](const Index& at) { return static_cast<double>(at[0] + 1); });
  const Array factors =
      Array::make({8, 1}, DataType::float32, [](const Index& at) { return static_cast<double>(at[0]) * 3.5 + 1; });
  const Array products = reference::apply(counts, factors, std::multiplies());
  EXPECT_TRUE(
      agree(Array::of(products.upload() / counts.upload()), reference::apply(products, counts, std::divides()), 0));
  EXPECT_THAT(pow(float_list({3, -5, 10, 2}).upload(), float_list({7, 3, 6, -4}).upload()).read<float>(),
              ElementsAre(2187, -125, 1e6, 0.0625));
}

TEST(Elementwise, IntegerArithmeticIsExactAndWraps) {
  const auto power = [](double base, double exponent) {
    if (exponent < 0) return std::abs(base) == 1 ? std::pow(base, exponent) : 0.0;
    std::uint32_t result = 1;
    auto square = static_cast<std::uint32_t>(static_cast<std::int64_t>(base));
    for (auto bits = static_cast<std::int64_t>(exponent); bits > 0; bits /= 2, square *= square)
      result *= bits % 2 ? square : 1;
    return static_cast<double>(result);
  };
  const auto product = [](double a, double b) {
    return static_cast<double>(static_cast<std::int32_t>(std::llround(a) * std::llround(b)));
  };
  const std::vector<double> values{0, 1, -1, 2, -2, 3, -7, 127, -128, 255, 16777217, 821892087, INT32_MAX, INT32_MIN};
  for (const DataType type : {DataType::int32, DataType::int8, DataType::uint8}) {
    expect_table(Array::make({14}, type, [&](const Index& at) { return values[at[0]]; }),
                 with_comparisons({{"+", operator+, std::plus()},
                                   {"-", operator-, std::minus()},
                                   {"*", operator*, product},
                                   {"/", operator/, [](double a, double b) { return b == 0 ? 0 : std::trunc(a / b); }},
                                   {"fmod", fmod, [](double a, double b) { return b == 0 ? 0 : std::fmod(a, b); }},
                                   {"mod", mod, [](double a, double b) { return b == 0 ? 0 : floored_mod(a, b); }},
                                   {"pow", pow, power}}));
  }
}

TEST(Elementwise, BooleanLogic) {
  expect_table({{2}, DataType::boolean, {0, 1}}, {{"&", operator&, std::logical_and()},
                                                  {"|", operator|, std::logical_or()},
                                                  {"^", operator^, std::not_equal_to()},
                                                  {"==", operator==, std::equal_to()}});
  const Tensor x = float_list({NAN, -HUGE_VAL, 1}).upload();
  EXPECT_THAT((~is_nan(x)).read<bool>(), ElementsAre(false, true, true));
  EXPECT_THAT(is_inf(x).read<bool>(), ElementsAre(false, true, false));
  EXPECT_THAT(where(is_nan(x) | is_inf(x), 0, x).read<float>(), ElementsAre(0, 0, 1));
}

TEST(Elementwise, BroadcastsInEveryTypeAndRank) {
  const std::vector<std::pair<Index, Index>> shapes{{{}, {}},
                                                    {{5}, {}},
                                                    {{2, 1, 3}, {7, 1}},
                                                    {{1, 13, 3, 5}, {13, 1, 1}},
                                                    {{2, 1, 2, 1, 2, 1, 2, 3}, {3, 1, 2, 1, 1}},
                                                    {{0, 3}, {1, 3}}};
  const std::array types{DataType::uint8,   DataType::int64,   DataType::int8,
                         DataType::float16, DataType::float32, DataType::int32};
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const Array a = noise(shapes[i].first, types[i]);
    const Array b = noise(shapes[i].second, types[i]);
    expect_graph(
        {a, b}, [](const Tensors& in) { return clip(abs(in[0] * in[1] - 3), 1, 40) + -in[1]; },
        reference::apply(
            a, b, [&](double x, double y) { return std::clamp(std::abs(wrapped(x * y - 3, a.type)), 1.0, 40.0) - y; }));
  }
}

TEST(Cast, ConvertsBetweenAllTypes) {
  const std::array types{DataType::float32, DataType::float16, DataType::int32,  DataType::int64,
                         DataType::int8,    DataType::uint8,   DataType::boolean};
  for (const DataType from : types) {
    const std::vector<double> values{0, 1, -1, 2.75, -2.75, 200, -300, 1000};
    const Array x = Array::make({8}, from, [&](const Index& at) { return values[at[0]]; });
    for (const DataType to : types) {
      const Array expected = Array::make({8}, to, [&](const Index& at) { return x.at(at); });
      EXPECT_TRUE(agree(Array::of(cast(x.upload(), to)), expected, 0));
      EXPECT_TRUE(agree(Array::of(cast(x.constant(), to)), expected, 0));
    }
  }
  const Array edges = float_list({NAN, 1e20, -1e20, 2049.5});
  for (const Tensor& x : {edges.upload(), edges.constant()}) {
    EXPECT_THAT(cast(x, DataType::int32).read<std::int32_t>(), ElementsAre(0, INT32_MAX, INT32_MIN, 2049));
    EXPECT_THAT(cast(cast(x, DataType::float16), DataType::float32).read<float>(),
                ElementsAre(testing::IsNan(), INFINITY, -INFINITY, 2050));
    EXPECT_THAT(cast(x, DataType::boolean).read<bool>(), testing::Each(true));
  }
}

TEST(Elementwise, TakesAConstantListOfBytesThatLooksLikeAPicture) {
  const Array x = noise({3, 6, 4}, DataType::uint8);
  for (const Index& sizes : {Index{1, 6, 1}, Index{3, 1, 1}}) {
    const Array list = noise(sizes, x.type);
    EXPECT_TRUE(agree(Array::of(x.upload() + list.constant()), reference::apply(x, list, std::plus()), 0));
  }
}

}  // namespace
}  // namespace gltensor::test
