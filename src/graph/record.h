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

std::shared_ptr<Node> map(const Result& result, const Element& element, Map::Form form = Map::Form::other);
/// A loop too long for any device is taken in pieces. With a tuple, `body` gives the member that `at[0]` names.
std::shared_ptr<Node> reduce(const Result& result, const Combiner& combine, const Sizes& loops, const LoopBody& body,
                             Blocking blocking = {});
std::shared_ptr<Node> copy_of(const NodePtr& source, Map::Form form = Map::Form::other);
/// Adds a value to each channel of [N, C, ...].
std::shared_ptr<Node> with_bias(std::string_view name, const NodePtr& x, const NodePtr& bias);
/// `shape` has as many elements as the source.
NodePtr reshaped(const NodePtr& source, const Shape& shape);

/// What a variable of a node's formula is at these coordinates and counters.
inline Expr value_of_variable(const Term& variable, const Exprs& at, const Exprs& counters) {
  const std::int64_t loop = variable.value - Reduce::kFirstLoopVariable;
  return loop < 0 ? at[variable.value] : counters[loop];
}
/// The formula of a `Map`, or the body of a `Reduce`, at these coordinates and counters.
Expr root_at(const Node& node, Recorder& recorder, const Exprs& at, const Exprs& counters);
/// The member of a state that an element of a reduction is.
inline Expr member_at(const Exprs& at, const State& state) { return state.size() == 1 ? state[0] : pick(at[0], state); }
/// `value` where `inside`, and elsewhere `empty`. A sum of products stays one.
Expr masked(Expr inside, Expr value, Expr empty, const Combiner& combine);
/// `value` as `type` holds it: converted to its kind, and wrapped to its width if it is an integer.
Expr as_type(Expr value, DataType type);

}  // namespace gltensor::graph
