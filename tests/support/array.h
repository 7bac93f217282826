// Tensors on the CPU in double precision, and the harness that compares the library with them.
#pragma once

#include <functional>
#include <random>
#include <vector>

#include "compiler/compile.h"
#include "support/gpu.h"

namespace gltensor::test {

using Index = std::vector<std::int64_t>;

/// Calls `visit` for each index of an array of these sizes, in row-major order.
void for_each_index(const Index& sizes, const std::function<void(const Index&)>& visit);

struct Array {
  Shape shape;
  DataType type = DataType::float32;
  std::vector<double> values{};

  static Array make(const Index& sizes, DataType type, const std::function<double(const Index&)>& element);
  /// Reads a tensor of any type.
  static Array of(const Tensor& tensor);

  [[nodiscard]] Index sizes() const { return {shape.begin(), shape.end()}; }
  /// `index` may have more axes, and broadcasts. It must otherwise be in range.
  [[nodiscard]] double at(const Index& index) const;
  [[nodiscard]] double largest() const;
  [[nodiscard]] Tensor upload() const;
  [[nodiscard]] Tensor constant() const;
};

/// The source of all random test data. Each test starts it from the same seed.
std::mt19937& generator();
std::int64_t pick(std::int64_t lowest, std::int64_t highest);
/// Floats from -2 to 2 that halves hold exactly, integers from -9 or 0 to 9, or booleans.
Array noise(const Index& sizes, DataType type = DataType::float32);
/// `value` as an element of `type` holds it: integers wrap. Floats are left as they are.
double wrapped(double value, DataType type);

/// Whether each value is within `absolute + relative * |expected|`, or is the same NaN or infinity.
testing::AssertionResult agree(const Array& actual, const Array& expected, double absolute, double relative = 0);

/// Whether floats are as near as `precision` allows. Each may be off by a few roundings of the largest, or of 1, and by
/// no more than a few of itself and of their mean size, which holds small results to account too.
testing::AssertionResult agree_to_rounding(const Array& actual, const Array& expected, Precision precision);

using Tensors = std::vector<Tensor>;
using Graph = std::function<Tensor(const Tensors&)>;

/// Runs `graph` as a plan with a placeholder for each input.
Array run_plan(const std::vector<Array>& inputs, const Graph& graph, const compiler::Tuning& tuning = {});

/// Compares a graph with `expected`, to rounding, in each way that it can be run: at once from data, folded from
/// constants, and as a plan in half storage, fused and not.
void expect_graph(const std::vector<Array>& inputs, const Graph& graph, const Array& expected);

}  // namespace gltensor::test
