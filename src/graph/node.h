// The graph that operators record. Every operator lowers to these few primitives.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "gltensor/core/shape.h"
#include "graph/combiner.h"
#include "graph/values.h"

namespace gltensor::graph {

struct Node;
using NodePtr = std::shared_ptr<const Node>;
using Sizes = std::vector<std::int64_t>;

inline Sizes sizes_of(const Shape& shape) { return {shape.begin(), shape.end()}; }
/// Not every libc++ makes a span of a range.
inline std::span<const std::int64_t> span_of(const Shape& shape) { return {shape.begin(), shape.end()}; }
/// That of an int64 tensor as int32: each element's low word, and then its high word.
Shape shape_of_words(const Shape& shape);

/// A plan's input.
struct Placeholder {};

/// Values that exist already: on the host, or else in a texture.
struct Data {
  ValuesPtr host{};
  std::shared_ptr<const runtime::Resident> resident{};
  std::shared_ptr<const compiler::Layout> layout{};  ///< The resident's.
  bool holds_words = false;                          ///< The resident is the `words_of` an int64.
};

/// What some indices select from. Successive indices belong to successive `sizes`.
struct IndexBounds {
  const Node* indices;
  Sizes sizes;
};

/// Throws `invalid_argument` for one that is out of range.
void check_indices(const HostData& indices, const Sizes& sizes);

/// The axes of a result along which neighbours share the most loads, or -1.
struct Blocking {
  int lanes = -1;
  int planes = -1;
  bool is_dense = false;  ///< All the results along `lanes` read the same input, as a depthwise convolution's do not.
  int pixels = 0;         ///< The neighbours along `planes` that belong together, if the formula suits one count alone.

  bool operator==(const Blocking&) const = default;
};

/// Each element is a formula of its coordinates, which are variables 0 to rank - 1. Loads number the node's inputs.
struct Map {
  enum class Form {
    other,
    reshape,
    bias,    ///< Adds its second input to each channel of its first.
    image,   ///< A step in preparing a frame. These fuse even at some cost, to spare a frame-sized texture.
    exact,   ///< A copy that is stored as float32, as is what it is made from.
    stored,  ///< Never joins a later stage, so that all its readers see the very same values.
  };

  Formula formula;
  TermId result = 0;
  Form form = Form::other;
  Blocking blocking{};
  /// For a gather whose indices are a placeholder, so that a plan can check what it is given.
  std::optional<IndexBounds> index_bounds{};
};

/// Each element combines a formula over loops, whose counters are the variables from `kFirstLoopVariable` on. With a
/// tuple, axis 0 counts its members.
struct Reduce {
  static constexpr int kFirstLoopVariable = Shape::kMaxRank;

  /// A quicker way to nearly every element, which leaves the loops to the few where it `fails`.
  struct Shortcut {
    TermId value;
    TermId fails;
  };

  Formula formula;
  TermId body = 0;
  Combiner combine{};
  Sizes loops{};
  Blocking blocking{};
  std::optional<Shortcut> shortcut{};
};

/// A user's filter. Axis 0 of the result counts its outputs.
struct UserFilter {
  std::shared_ptr<const runtime::FilterCall> call;
};

// What an operator's last node means as a whole, which its formula does not show. Rewrites go by these.

/// Each channel of the result is linear in one slice of the weights, along their first axis.
struct Convolution {
  /// Which input leads to them from each node on the way. There are several if the loops were split.
  std::vector<int> path_to_weights;
  /// Before each axis of the window, if there is one group and no stride or dilation.
  std::optional<Sizes> plain_padding{};
};

/// `(x - centre) * factor + offset`, with a value of the last three for each channel. They number the node's inputs.
struct BatchNorm {
  int x;
  int centre;
  int factor;
  std::optional<int> offset;
};

/// Integers that are their first input plus a zero point, which is their second. The first is whole floats.
struct Quantized {};

/// Whole floats, which are the first input, times a scale, which is the second.
struct Dequantized {};

/// The part of an image, which is the input, from this pixel on. Its caller may well ask for another in each frame.
struct MovingCrop {
  std::int64_t row;
  std::int64_t column;
};

/// Weights with each output channel times a factor.
struct ScaledWeights {
  ValuesPtr factors;
  NodePtr weights;
};

/// The layer of a model that a node is part of.
struct LayerMark {
  std::string label;
  bool in_fp32 = false;  ///< Whatever the precision, its passes read and write no halves.
};

struct Node {
  using Primitive = std::variant<Placeholder, Data, Map, Reduce, UserFilter>;
  using Meaning = std::variant<std::monostate, Convolution, BatchNorm, Quantized, Dequantized, MovingCrop>;

  /// Throws `wrong_context` if the inputs belong to different contexts.
  Node(std::string_view name, const Shape& shape, DataType type, Primitive primitive, std::vector<NodePtr> inputs = {});
  /// The same for code that must not bring in the compiler. Data needs no evaluator.
  Node(const runtime::Evaluator* evaluator, std::string_view name, const Shape& shape, DataType type,
       Primitive primitive, std::vector<NodePtr> inputs = {});
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  template <class P>
  [[nodiscard]] const P* as() const {
    return std::get_if<P>(&primitive);
  }
  [[nodiscard]] bool is(Map::Form form) const { return as<Map>() && as<Map>()->form == form; }
  /// Of a `Map` or a `Reduce`, as are the next two. The root of the latter is its body.
  [[nodiscard]] const Formula& formula() const { return as<Map>() ? as<Map>()->formula : as<Reduce>()->formula; }
  [[nodiscard]] TermId root() const { return as<Map>() ? as<Map>()->result : as<Reduce>()->body; }
  [[nodiscard]] Blocking blocking() const {
    return as<Map>() ? as<Map>()->blocking : std::get<Reduce>(primitive).blocking;
  }
  /// Made of constants alone, so that the CPU may compute it.
  [[nodiscard]] bool is_constant() const { return !is_gpu_work; }
  /// Where `input` is among the inputs, if it is one.
  [[nodiscard]] std::optional<int> number_of(const NodePtr& input) const;
  /// The same computation from other inputs, of the same shapes.
  [[nodiscard]] std::shared_ptr<Node> with_inputs(std::vector<NodePtr> others) const;
  /// Makes it that device's work, even if its inputs are constants.
  void move_to(std::shared_ptr<gl::Device> owner);
  /// Has it computed where and when `original` would have been, as part of the same layer.
  void stand_in_for(const Node& original);

  const runtime::Evaluator* evaluator;
  std::string_view name;  ///< The operator's, for reports. It is a string literal.
  Shape shape;
  DataType type;
  Primitive primitive;
  std::vector<NodePtr> inputs;
  Meaning meaning{};
  /// What `Tensor::shape` refers to. It passes to the node that takes this one's place once the values are computed.
  std::shared_ptr<const Shape> lent_shape = std::make_shared<Shape>(shape);

  /// Null for a constant, and in a graph that is recorded only to be checked or explained.
  std::shared_ptr<gl::Device> device{};
  bool is_gpu_work = false;
  bool varies = false;       ///< Depends on a placeholder.
  bool keeps_fp32 = false;   ///< A statistic or a coordinate, which half storage would spoil.
  bool fits_halves = false;  ///< Halves hold its values exactly, as they do the steps of an 8-bit quantisation.
  /// Of a `Reduce`: all that its speed depends on. Tuning caches hold it.
  std::string signature{};
  mutable std::shared_ptr<const LayerMark> layer{};  ///< It is noted once the layer has been recorded.

  Memo<Values> folded{};
  Memo<ScaledWeights> scaled{};
};

NodePtr constant(const Shape& shape, ValuesPtr values);
/// Data that belongs to a device.
std::shared_ptr<Node> data_on(std::shared_ptr<gl::Device> device, const Shape& shape, DataType type, Data data);
/// The node that this one only reshapes, or itself.
const NodePtr& without_reshape(const NodePtr& node);

/// The nodes that `roots` need, each after its inputs, with no recursion.
std::vector<NodePtr> sorted(const std::vector<NodePtr>& roots,
                            const std::function<std::vector<NodePtr>(const Node&)>& inputs_of);

}  // namespace gltensor::graph
