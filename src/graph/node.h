// The graph that operators record. Every operator lowers to these few primitives.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "gltensor/core/shape.h"
#include "graph/formula.h"
#include "graph/host_data.h"

namespace gltensor::graph {

struct Node;
using NodePtr = std::shared_ptr<const Node>;
using Sizes = std::vector<std::int64_t>;

inline Sizes sizes_of(const Shape& shape) { return {shape.begin(), shape.end()}; }
/// Not every libc++ makes a span of a range.
inline std::span<const std::int64_t> span_of(const Shape& shape) { return {shape.begin(), shape.end()}; }

/// A plan's input.
struct Placeholder {};

/// Values that exist already: on the host, or in a texture that only the runtime can look into.
struct Data {
  HostPtr host{};
  std::shared_ptr<const void> resident{};
};

/// What some indices select from. Successive indices belong to successive `sizes`.
struct IndexBounds {
  const Node* indices;
  Sizes sizes;

  /// Throws `invalid_argument` for one that is out of range.
  void check(const HostData& values) const;
};

/// Each element is a formula of its coordinates, which are variables 0 to rank - 1. Loads number the node's inputs.
struct Map {
  enum class Form {
    other,
    reshape,
    bias,    ///< Adds its second input to each channel of its first.
    image,   ///< A step in preparing a frame. These fuse even at some cost, to spare a frame-sized texture.
    stored,  ///< Never joins a later stage, so that all its readers see the very same values.
  };

  Formula formula;
  TermId result = 0;
  Form form = Form::other;
  /// For a gather whose indices are a placeholder, so that a plan can check what it is given.
  std::optional<IndexBounds> index_bounds{};
};

/// The axes of a result along which neighbours share the most loads, or -1.
struct Blocking {
  int lanes = -1;
  int planes = -1;
  bool is_dense = false;  ///< All the results along `lanes` read the same input, as a depthwise convolution's do not.
};

/// Each element combines a formula over loops, whose counters are the variables from `kFirstLoopVariable` on.
struct Reduce {
  static constexpr int kFirstLoopVariable = Shape::kMaxRank;

  Formula formula;
  TermId body = 0;
  Op combine = Op::add;
  Sizes loops{};
  Blocking blocking{};
};

/// A user's filter, which only the runtime can look into. Axis 0 of the result counts its outputs.
struct UserFilter {
  std::shared_ptr<const void> call;
};

/// What the layers below keep with a node, such as its packed weights, so that it goes when the node does.
class Attachments {
 public:
  /// A `key` must always go with the same `T`. Only the latest few are kept.
  template <class T>
  std::shared_ptr<const T> get(const std::string& key, const std::function<std::shared_ptr<const T>()>& make) const {
    if (auto known = find<T>(key)) return known;
    std::shared_ptr<const T> made = make();
    keep(key, made);
    return made;
  }
  template <class T>
  std::shared_ptr<const T> find(const std::string& key) const {
    return std::static_pointer_cast<const T>(find_any(key));
  }
  void keep(const std::string& key, std::shared_ptr<const void> value) const;
  void drop(std::string_view key_prefix) const;

 private:
  std::shared_ptr<const void> find_any(const std::string& key) const;

  mutable std::mutex mutex_;  // constants belong to no context, so threads may share them
  mutable std::vector<std::pair<std::string, std::shared_ptr<const void>>> entries_;
};

struct Node {
  using Primitive = std::variant<Placeholder, Data, Map, Reduce, UserFilter>;

  /// Throws `wrong_context` if the inputs belong to different contexts.
  Node(std::string_view name, const Shape& shape, DataType type, Primitive primitive, std::vector<NodePtr> inputs = {});
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  template <class P>
  [[nodiscard]] const P* as() const {
    return std::get_if<P>(&primitive);
  }
  [[nodiscard]] bool is(Map::Form form) const { return as<Map>() && as<Map>()->form == form; }
  /// Made of constants alone, so that the CPU may compute it.
  [[nodiscard]] bool is_constant() const { return !context; }

  std::string_view name;  ///< The operator's, for reports. It is a string literal.
  Shape shape;
  DataType type;
  Primitive primitive;
  std::vector<NodePtr> inputs;
  std::shared_ptr<void> context{};
  bool varies = false;  ///< Depends on a placeholder.
  bool wide = false;    ///< A statistic or a coordinate, which half storage would spoil.
  /// Of a `Reduce`: all that its speed depends on. Tuning caches hold it.
  std::string signature{};
  Attachments attachments{};
};

/// The nodes that `roots` need, each after its inputs, with no recursion.
std::vector<NodePtr> sorted(const std::vector<NodePtr>& roots,
                            const std::function<std::vector<NodePtr>(const Node&)>& inputs_of);

}  // namespace gltensor::graph
