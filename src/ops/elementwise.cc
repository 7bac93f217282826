#include "gltensor/runtime/elementwise.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "graph/fold.h"
#include "graph/precision.h"
#include "ops/support.h"

namespace gltensor {
namespace {

using namespace ops;

using Function = std::function<Expr(const Exprs&)>;

/// The type that operands share, which a number beside halves does not show.
DataType shared_type(const std::vector<NodePtr>& nodes) {
  const auto is_half = [](const NodePtr& node) { return node->type == DataType::float16; };
  return std::any_of(nodes.begin(), nodes.end(), is_half) ? DataType::float16 : nodes[0]->type;
}

Tensor combine(std::string_view name, const std::vector<Operand>& operands, Accepts accepts, const Function& function) {
  const Call op(name);
  const std::vector<NodePtr> nodes = op.nodes(operands, accepts);
  return op.elementwise(nodes, shared_type(nodes), function);
}

Tensor arithmetic(Op operation, const Operand& a, const Operand& b) {
  return combine(to_string(operation), {a, b}, Accepts::numbers,
                 [&](const Exprs& v) { return call(operation, v[0], v[1]); });
}

Tensor test(std::string_view name, const std::vector<Operand>& operands, Accepts accepts, const Function& function) {
  const Call op(name);
  return op.elementwise(op.nodes(operands, accepts), DataType::boolean, function);
}

Tensor unary(Op operation, const Tensor& x, Accepts accepts = Accepts::floats) {
  return combine(to_string(operation), {x}, accepts, [&](const Exprs& v) { return call(operation, v[0]); });
}

Tensor activation(std::string_view name, const Tensor& x, const std::function<Expr(Expr)>& function) {
  return combine(name, {x}, Accepts::floats, [&](const Exprs& v) { return function(v[0]); });
}

Expr softplus_of(Expr x) { return max(x, 0) + call(Op::log1p, call(Op::exp, -call(Op::abs, x))); }

}  // namespace

Tensor cast(const Tensor& x, DataType type) {
  const Call op("cast");
  const NodePtr node = op.node(x);
  if (node->type == type) return x;
  return op.elementwise({node}, type, [&](const Exprs& v) {
    if (type == DataType::float16) return call(Op::round_to_half, to_float(v[0]));
    // The CPU would otherwise saturate a constant at 64 bits, and then wrap it.
    const bool narrows =
        v[0].kind() == Kind::floating && graph::kind_of(type) == Kind::integer && type != DataType::int64;
    return narrows ? clamp(to_int(v[0]), INT32_MIN, INT32_MAX) : v[0];
  });
}

Tensor keep_fp32(const Tensor& x) { return tensor(kept_in_fp32(Call("keep_fp32").node(x))); }

Tensor operator+(const Operand& a, const Operand& b) { return arithmetic(Op::add, a, b); }
Tensor operator-(const Operand& a, const Operand& b) { return arithmetic(Op::subtract, a, b); }
Tensor operator*(const Operand& a, const Operand& b) { return arithmetic(Op::multiply, a, b); }
Tensor operator/(const Operand& a, const Operand& b) { return arithmetic(Op::divide, a, b); }
Tensor operator-(const Tensor& x) { return unary(Op::negate, x, Accepts::numbers); }
Tensor mod(const Operand& a, const Operand& b) { return arithmetic(Op::mod, a, b); }
Tensor fmod(const Operand& a, const Operand& b) { return arithmetic(Op::fmod, a, b); }
Tensor minimum(const Operand& a, const Operand& b) { return arithmetic(Op::minimum, a, b); }
Tensor maximum(const Operand& a, const Operand& b) { return arithmetic(Op::maximum, a, b); }
Tensor abs(const Tensor& x) { return unary(Op::abs, x, Accepts::numbers); }
Tensor sign(const Tensor& x) { return unary(Op::sign, x, Accepts::numbers); }

Tensor pow(const Operand& base, const Operand& exponent) {
  const Call op("pow");
  const std::vector<NodePtr> nodes = op.nodes({base, exponent}, Accepts::numbers);
  // Exporters write squares and cubes this way, and the general function is far longer.
  const bool is_known = is_floating(nodes[1]->type) && nodes[1]->is_constant() && nodes[1]->shape.elements() == 1;
  const float power = is_known ? as_float(graph::fold(nodes[1])->get(0)) : 0;
  return op.elementwise(nodes, shared_type(nodes), [&](const Exprs& v) {
    if (power == 2 || power == 3) return power == 2 ? v[0] * v[0] : v[0] * v[0] * v[0];
    return call(Op::pow, v[0], v[1]);
  });
}

Tensor clip(const Tensor& x, const Operand& low, const Operand& high) {
  return combine("clip", {x, low, high}, Accepts::numbers, [](const Exprs& v) { return clamp(v[0], v[1], v[2]); });
}
Tensor relu(const Tensor& x) {
  return combine("relu", {x}, Accepts::numbers, [](const Exprs& v) { return max(v[0], 0); });
}
Tensor relu6(const Tensor& x) {
  return combine("relu6", {x}, Accepts::numbers, [](const Exprs& v) { return clamp(v[0], 0, 6); });
}
Tensor leaky_relu(const Tensor& x, const Operand& slope) {
  return combine("leaky_relu", {x, slope}, Accepts::numbers,
                 [](const Exprs& v) { return select(v[0] < 0, v[0] * v[1], v[0]); });
}

Tensor operator==(const Operand& a, const Operand& b) {
  return test("equal", {a, b}, Accepts::anything, [](const Exprs& v) { return equals(v[0], v[1]); });
}
Tensor operator!=(const Operand& a, const Operand& b) {
  return test("not_equal", {a, b}, Accepts::anything, [](const Exprs& v) { return !equals(v[0], v[1]); });
}
Tensor operator<(const Operand& a, const Operand& b) {
  return test("less", {a, b}, Accepts::numbers, [](const Exprs& v) { return v[0] < v[1]; });
}
Tensor operator<=(const Operand& a, const Operand& b) {
  return test("less_equal", {a, b}, Accepts::numbers, [](const Exprs& v) { return v[0] <= v[1]; });
}
Tensor operator>(const Operand& a, const Operand& b) {
  return test("greater", {a, b}, Accepts::numbers, [](const Exprs& v) { return v[0] > v[1]; });
}
Tensor operator>=(const Operand& a, const Operand& b) {
  return test("greater_equal", {a, b}, Accepts::numbers, [](const Exprs& v) { return v[0] >= v[1]; });
}
Tensor operator&(const Operand& a, const Operand& b) {
  return test("and", {a, b}, Accepts::booleans, [](const Exprs& v) { return v[0] && v[1]; });
}
Tensor operator|(const Operand& a, const Operand& b) {
  return test("or", {a, b}, Accepts::booleans, [](const Exprs& v) { return v[0] || v[1]; });
}
Tensor operator^(const Operand& a, const Operand& b) {
  return test("xor", {a, b}, Accepts::booleans, [](const Exprs& v) { return !equals(v[0], v[1]); });
}
Tensor operator~(const Tensor& x) {
  return test("not", {x}, Accepts::booleans, [](const Exprs& v) { return !v[0]; });
}
Tensor is_nan(const Tensor& x) {
  return test("is_nan", {x}, Accepts::floats, [](const Exprs& v) { return call(Op::is_nan, v[0]); });
}
Tensor is_inf(const Tensor& x) {
  return test("is_inf", {x}, Accepts::floats, [](const Exprs& v) { return call(Op::is_inf, v[0]); });
}

Tensor where(const Tensor& condition, const Operand& if_true, const Operand& if_false) {
  const Call op("where");
  const std::vector<NodePtr> choices = op.nodes({if_true, if_false}, Accepts::anything);
  return op.elementwise({op.node(condition, Accepts::booleans), choices[0], choices[1]}, shared_type(choices),
                        [](const Exprs& v) { return select(v[0], v[1], v[2]); });
}

Tensor floor(const Tensor& x) { return unary(Op::floor, x); }
Tensor ceil(const Tensor& x) { return unary(Op::ceil, x); }
Tensor round(const Tensor& x) { return unary(Op::round, x); }
Tensor sqrt(const Tensor& x) { return unary(Op::sqrt, x); }
Tensor exp(const Tensor& x) { return unary(Op::exp, x); }
Tensor log(const Tensor& x) { return unary(Op::log, x); }
Tensor erf(const Tensor& x) { return unary(Op::erf, x); }
Tensor sin(const Tensor& x) { return unary(Op::sin, x); }
Tensor cos(const Tensor& x) { return unary(Op::cos, x); }
Tensor tan(const Tensor& x) { return unary(Op::tan, x); }
Tensor asin(const Tensor& x) { return unary(Op::asin, x); }
Tensor acos(const Tensor& x) { return unary(Op::acos, x); }
Tensor atan(const Tensor& x) { return unary(Op::atan, x); }
Tensor sinh(const Tensor& x) { return unary(Op::sinh, x); }
Tensor cosh(const Tensor& x) { return unary(Op::cosh, x); }
Tensor tanh(const Tensor& x) { return unary(Op::tanh, x); }
Tensor asinh(const Tensor& x) { return unary(Op::asinh, x); }
Tensor acosh(const Tensor& x) { return unary(Op::acosh, x); }
Tensor atanh(const Tensor& x) { return unary(Op::atanh, x); }
Tensor sigmoid(const Tensor& x) { return unary(Op::sigmoid, x); }

Tensor hard_sigmoid(const Tensor& x, float alpha, float beta) {
  return activation("hard_sigmoid", x, [&](Expr v) { return clamp(v * alpha + beta, 0, 1); });
}
Tensor hard_swish(const Tensor& x) {
  return activation("hard_swish", x, [](Expr v) { return v * clamp(v * (1.0 / 6) + 0.5, 0, 1); });
}
Tensor elu(const Tensor& x, float alpha) {
  return activation("elu", x, [&](Expr v) { return select(v < 0, call(Op::expm1, v) * alpha, v); });
}
Tensor celu(const Tensor& x, float alpha) {
  return activation("celu", x, [&](Expr v) { return select(v < 0, call(Op::expm1, v / alpha) * alpha, v); });
}
Tensor selu(const Tensor& x, float alpha, float gamma) {
  return activation("selu", x, [&](Expr v) { return select(v < 0, call(Op::expm1, v) * alpha, v) * gamma; });
}
Tensor gelu(const Tensor& x) {
  return activation("gelu", x, [](Expr v) { return v * (call(Op::erf, v * (1 / std::numbers::sqrt2)) * 0.5 + 0.5); });
}
Tensor gelu_tanh(const Tensor& x) {
  // (1 + tanh(u)) / 2 is sigmoid(2 u), which does not cancel for negative u.
  const double slope = 2 * std::sqrt(2 / std::numbers::pi);
  return activation("gelu_tanh", x, [&](Expr v) { return v * call(Op::sigmoid, v * (v * v * 0.044715 + 1) * slope); });
}
Tensor softplus(const Tensor& x) { return activation("softplus", x, softplus_of); }
Tensor softsign(const Tensor& x) {
  return activation("softsign", x, [](Expr v) { return v / (call(Op::abs, v) + 1); });
}
Tensor mish(const Tensor& x) {
  return activation("mish", x, [](Expr v) { return v * call(Op::tanh, softplus_of(v)); });
}

}  // namespace gltensor
