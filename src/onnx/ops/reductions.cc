// Operators along axes, and matrix products.
#include <cmath>

#include "graph/node.h"
#include "onnx/ops/parts.h"

namespace gltensor::onnx {
namespace {

using Reducer = Tensor (*)(const Tensor&, const Ints&, const ReduceOptions&);

Operator reduction(std::string_view name, Reducer reduce) {
  const auto import = [reduce](const Arguments& node) {
    const Sizes axes = node.integers("axes");
    if (!axes.empty() || !node.flag("noop_with_empty_axes"))
      return reduce(node.x(), axes, {node.flag("keepdims", true)});
    // Each element is reduced alone, since a square or a logarithm still applies.
    return reshape(reduce(reshape(node.x(), {node.shape().elements(), 1}), 1, {}), node.shape());
  };
  return {name, 1, "x #axes?", "axes keepdims noop_with_empty_axes", import};
}

/// For a reduction that integers lack, or in which halves would overflow.
template <Reducer reduce>
Tensor through_float32(const Tensor& x, const Ints& axes, const ReduceOptions& options) {
  return in_float32(x, [&](const Tensor& real) { return reduce(real, axes, options); });
}

Tensor sum_of_magnitudes(const Tensor& x, const Ints& axes, const ReduceOptions& options) {
  return sum(abs(x), axes, options);
}
Tensor sum_of_squares(const Tensor& x, const Ints& axes, const ReduceOptions& options) {
  return sum(x * x, axes, options);
}
Tensor log_of_sum(const Tensor& x, const Ints& axes, const ReduceOptions& options) {
  return log(sum(x, axes, options));
}

Tensor euclidean_norm(const Tensor& x, const Ints& axes, const ReduceOptions& options) {
  if (is_floating(x.type())) return l2_norm(x, axes, options);
  // A shader's root of a square may be just below the whole number, which truncation would show.
  const Tensor squares = sum_of_squares(cast(x, DataType::float32), axes, options);
  const Tensor nearest = round(sqrt(squares));
  return cast(where(nearest * nearest > squares, nearest - 1, nearest), x.type());
}

Operator position(std::string_view name, Tensor (*find)(const Tensor&, int, const ArgOptions&)) {
  return {name, 1, "x", "axis keepdims select_last_index", [find](const Arguments& node) {
            return find(node.x(), node.axis(0), {node.flag("keepdims", true), node.flag("select_last_index")});
          }};
}

Operator softmax_like(std::string_view name, Tensor (*function)(const Tensor&, int)) {
  const auto import = [function](const Arguments& node) {
    const int axis = node.axis(node.opset() < 13 ? 1 : -1);
    // Before opset 13, the axes from this one on counted as one.
    const std::int64_t row = product_of(graph::span_of(node.shape()).subspan(axis));
    if (node.opset() >= 13 || row == node.shape()[axis] || row == 0) return function(node.x(), axis);
    return reshape(function(reshape(node.x(), {-1, row}), 1), node.shape());
  };
  return {name, 1, "x", "axis", import};
}

Tensor import_cumsum(const Arguments& node) {
  return cumsum(node.x(), node.axis(), {node.flag("exclusive"), node.flag("reverse")});
}

Results import_top_k(const Arguments& node) {
  // Any order will do where `sorted` is 0.
  const TopK best = top_k(node.x(), node.integer("k"), {node.axis(-1), node.flag("largest", true)});
  return std::vector{best.values, best.indices};
}

/// By doubling the reach of each product.
Tensor import_cumprod(const Arguments& node) {
  const int axis = node.axis();
  const auto delayed = [&](const Tensor& x, std::int64_t by) {
    Sizes before(node.rank());
    Sizes after(node.rank());
    before[axis] = node.flag("reverse") ? -by : by;
    after[axis] = -before[axis];
    return pad(x, before, after, {.value = 1});
  };
  const std::int64_t length = node.shape()[axis];
  Tensor x = is_floating(node.x().type()) ? keep_fp32(as_real(node.x())) : node.x();
  if (node.flag("exclusive") && length > 0) x = delayed(x, 1);
  for (std::int64_t reach = 1; reach < length; reach *= 2) x = keep_fp32(x * delayed(x, reach));
  return cast(x, node.x().type());
}

Tensor hardmax(const Tensor& x, int axis) {
  return cast(positions(x.shape()[axis], axis, x.shape().rank()) == as_int(argmax(x, axis, {.keep_dims = true})),
              x.type());
}

/// By elimination, with the largest of each column as its pivot.
Tensor import_det(const Arguments& node) {
  constexpr std::int64_t kLargest = 64;
  const std::int64_t size = node.shape()[-1];
  if (node.shape()[-2] != size) fail(ErrorCode::shape_mismatch, "{} is not square", node.shape());
  if (size > kLargest) fail(ErrorCode::limit_exceeded, "it has {} rows; the limit is {}", size, kLargest);
  Tensor rest = keep_fp32(as_real(node.x()));
  Tensor product = full(Shape(graph::span_of(node.shape()).first(node.rank() - 2)), 1);
  for (std::int64_t left = size; left > 0; --left) {
    const Tensor best = as_int(argmax(abs(slice(rest, {-1, 0, 1})), -2, {.keep_dims = true}));
    const Tensor row = positions(left, 0, 2);
    rest = gather_elements(rest, broadcast_to(where(row == 0, best, where(row == best, 0, row)), rest.shape()), -2);
    const Tensor top = slice(rest, {-2, 0, 1});
    const Tensor pivot = slice(top, {-1, 0, 1});
    product = keep_fp32(product * reshape(where(best == 0, pivot, -pivot), product.shape()));
    const Tensor below = slice(rest, {-2, 1});
    rest = keep_fp32(slice(below - where(pivot == 0, 0, slice(below, {-1, 0, 1}) / pivot) * top, {-1, 1}));
  }
  return cast(product, node.x().type());
}

}  // namespace

Tensor import_gemm(const Arguments& node) {
  const auto matrix = [&](const char* name, const char* transposed) {
    const Tensor given = node.tensor(name);
    if (given.shape().rank() != 2)
      fail(ErrorCode::shape_mismatch, "its {} is {}, and not a matrix", name, given.shape());
    return node.flag(transposed) ? transpose(given) : given;
  };
  const float alpha = node.number("alpha", 1);
  const float beta = node.has("c") ? node.number("beta", 1) : 0;
  const bool has_fractions = alpha != std::floor(alpha) || beta != std::floor(beta);
  const DataType type = is_floating(node.x().type()) || !has_fractions ? node.x().type() : DataType::float32;
  const auto scaled = [&](const Tensor& x, float factor) {
    return factor == 1 ? cast(x, type) : cast(x, type) * factor;
  };
  Tensor result = scaled(matmul(matrix("a", "transA"), matrix("b", "transB")), alpha);
  if (beta != 0) {
    const Shape shape = result.shape();
    result = result + scaled(node.tensor("c"), beta);
    if (result.shape() != shape) fail(ErrorCode::shape_mismatch, "its c does not broadcast to {}", shape);
  }
  return cast(result, node.x().type());
}

Operators reduction_operators() {
  return {
      reduction("ReduceL1", sum_of_magnitudes),
      reduction("ReduceL2", euclidean_norm),
      reduction("ReduceLogSum", through_float32<log_of_sum>),
      reduction("ReduceLogSumExp", through_float32<log_sum_exp>),
      reduction("ReduceMax", max),
      reduction("ReduceMean", mean),
      reduction("ReduceMin", min),
      reduction("ReduceProd", prod),
      reduction("ReduceSum", sum),
      reduction("ReduceSumSquare", sum_of_squares),
      position("ArgMax", argmax),
      position("ArgMin", argmin),
      softmax_like("Hardmax", hardmax),
      softmax_like("LogSoftmax", log_softmax),
      softmax_like("Softmax", softmax),
      {"CumProd", 26, "x #axis", "exclusive reverse", import_cumprod},
      {"CumSum", 11, "x #axis", "exclusive reverse", import_cumsum},
      {"Det", 11, "x", "", import_det},
      {"Gemm", 6, "a b c?", "alpha beta broadcast transA transB", import_gemm},
      {"MatMul", 1, "a b", "", [](const Arguments& node) { return matmul(node.x(), node.tensor("b")); }},
      {"TopK", 1, "x #k?", "axis k largest sorted", import_top_k},
  };
}

}  // namespace gltensor::onnx
