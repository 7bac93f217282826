// What the operators share: checking arguments, and recording nodes from tensors.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "core/integers.h"
#include "gltensor/runtime/indexing.h"
#include "graph/record.h"
#include "runtime/access.h"

namespace gltensor::ops {

using graph::Expr;
using graph::Exprs;
using graph::Kind;
using graph::NodePtr;
using graph::Op;
using graph::Recorder;
using graph::Sizes;
using graph::sizes_of;
using Form = graph::Map::Form;

inline Tensor tensor(NodePtr node) { return runtime::Access::tensor(std::move(node)); }

enum class Accepts { anything, numbers, floats, booleans, indices };

/// One call of an operator, whose name every message and node carries.
class Call {
 public:
  /// `name` must outlive the nodes that this makes, as a string literal does.
  explicit Call(std::string_view name) : name_(name) {}

  [[nodiscard]] std::string_view name() const { return name_; }

  template <class... Args>
  [[noreturn]] void fail(ErrorCode code, Pattern<Args...> pattern, const Args&... arguments) const {
    gltensor::fail(code, "{}: {}", name_, text<Args...>(pattern, arguments...));
  }

  [[nodiscard]] NodePtr node(const Tensor& x, Accepts accepts = Accepts::anything, int lowest_rank = 0,
                             int highest_rank = Shape::kMaxRank) const;
  /// Floats [N, C, H, W].
  [[nodiscard]] NodePtr image(const Tensor& x) const { return node(x, Accepts::floats, 4, 4); }
  /// Floats with the elements of one `item`, or a batch of those, as [items, elements].
  [[nodiscard]] NodePtr batch_of(const char* role, const Tensor& values, const Shape& item) const;
  /// The number of items, where a single one serves for all.
  [[nodiscard]] std::int64_t common_batch(const NodePtr& a, const NodePtr& b) const;
  /// Nodes of one type, which numbers take from the tensors among them.
  [[nodiscard]] std::vector<NodePtr> nodes(const std::vector<Operand>& operands, Accepts accepts) const;
  /// A tensor as it is, or a number as a constant for use with `type`.
  [[nodiscard]] NodePtr node_or_number(const Operand& operand, DataType type) const;
  /// Null for `Tensor()`. Otherwise it has the type of `x`, and one value for each of `channels`.
  [[nodiscard]] NodePtr per_channel(const char* role, const Tensor& values, const NodePtr& x,
                                    std::int64_t channels) const;
  void require_same_type(const NodePtr& a, const NodePtr& b) const;

  /// From 0, for one of `rank` axes that belong to `shape` or to a result made from it.
  [[nodiscard]] int axis(std::int64_t axis, const Shape& shape, int rank = -1) const;
  /// Whether each axis is listed. None may be listed twice.
  [[nodiscard]] std::vector<bool> axis_set(const Ints& axes, const Shape& shape, int rank = -1) const;
  /// One value for each of `count` axes, each at least `lowest` and small enough to compute with.
  [[nodiscard]] Sizes per_axis(const char* option, const Ints& values, int count, std::int64_t lowest) const;
  [[nodiscard]] Shape shape(const Sizes& sizes) const;
  [[nodiscard]] Shape broadcast(const std::vector<Shape>& shapes) const;

  [[nodiscard]] NodePtr map(const Sizes& sizes, DataType type, const graph::Element& element,
                            Form form = Form::other) const;
  /// An index map: `source_of` gives the coordinates in `x` for those in the result.
  [[nodiscard]] Tensor remap(const NodePtr& x, const Sizes& sizes, const std::function<Exprs(Exprs)>& source_of) const;
  /// Broadcasts the nodes, and converts what `function` makes of their values to `type`.
  [[nodiscard]] Tensor elementwise(const std::vector<NodePtr>& nodes, DataType type,
                                   const std::function<Expr(const Exprs&)>& function) const;

 private:
  void require(const NodePtr& x, Accepts accepts) const;

  std::string_view name_;
};

/// `x` in a texture, for an operator that compares its values across passes: two shaders that each computed them might
/// differ in the last bit.
NodePtr materialized(const NodePtr& x);

/// The type in which values of `type` are accumulated.
inline DataType accumulator_type(DataType type) { return is_floating(type) ? DataType::float32 : type; }

/// The element that `index` shows of an axis of `size`. For a constant border that is `index`, which may be outside.
Expr bordered(Expr index, std::int64_t size, Border border);

}  // namespace gltensor::ops
