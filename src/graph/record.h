// Making nodes. An operator writes what one element of its result is, and these record that.
#pragma once

#include <functional>
#include <string_view>

#include "graph/expr.h"
#include "graph/node.h"

namespace gltensor::graph {

/// A builder whose loads name nodes.
class Recorder : public Builder {
 public:
  /// Coordinates out of range give some value of the source's type, so the result must not depend on it.
  Expr load(const NodePtr& source, const Exprs& at);
  /// Loads with NumPy's broadcasting: `at` may have more axes, and is ignored along those of size 1.
  Expr broadcast(const NodePtr& source, const Exprs& at);
  /// A variable for each of `sizes`, numbered from `first`.
  Exprs variables(std::span<const std::int64_t> sizes, int first = 0);

  [[nodiscard]] const std::vector<NodePtr>& sources() const { return sources_; }

 private:
  std::vector<NodePtr> sources_;
};

/// What a node is, apart from how it is computed.
struct Result {
  std::string_view name;
  Shape shape;
  DataType type;
  bool keeps_fp32 = false;
  std::string signature{};  ///< For a reduction whose speed depends on more than its shape and its loops.
};

using Element = std::function<Expr(Recorder& recorder, const Exprs& at)>;
using LoopBody = std::function<Expr(Recorder& recorder, const Exprs& at, const Exprs& counters)>;

NodePtr constant(const Shape& shape, ValuesPtr values);
std::shared_ptr<Node> map(const Result& result, const Element& element, Map::Form form = Map::Form::other);
/// Long loops are split over several nodes, whose partial results keep full precision.
std::shared_ptr<Node> reduce(const Result& result, Op combine, const Sizes& loops, const LoopBody& body,
                             Blocking blocking = {});
std::shared_ptr<Node> copy_of(const NodePtr& source, Map::Form form = Map::Form::other);
/// Adds a value to each channel of [N, C, ...].
std::shared_ptr<Node> with_bias(std::string_view name, const NodePtr& x, const NodePtr& bias);
/// `shape` has as many elements as the source.
NodePtr reshaped(const NodePtr& source, const Shape& shape);
/// The node that this one only reshapes, or itself.
const NodePtr& without_reshape(const NodePtr& node);

/// The value that `combine` leaves anything unchanged with, and so the result of an empty loop.
Expr identity_of(Builder& builder, Op combine, DataType type);
/// `value` as `type` holds it: converted to its kind, and wrapped to its width if it is an integer.
Expr as_type(Expr value, DataType type);

}  // namespace gltensor::graph
