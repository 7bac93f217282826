#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "core/format.h"
#include "core/integers.h"
#include "model/lowering.h"
#include "onnx/bound_node.h"

namespace gltensor::onnx {

using model::aligned;
using model::as_int;
using model::as_real;
using model::axis_range;
using model::element;
using model::in_float32;
using model::Item;
using model::Items;
using model::list_of;
using model::moved;
using model::positions;
using model::Sizes;
using model::sizes_of;
using model::stacked;

/// What an importer sees of a node. A name is that of an input or of an attribute, whichever the node has.
/// Each throws `bad_file` for one that is needed and absent, or of the wrong kind.
class Arguments {
 public:
  Arguments(const BoundNode& node, Items& items, model::Scope& scope);

  [[nodiscard]] std::string_view name() const { return node_.op->name; }
  [[nodiscard]] std::int64_t opset() const { return node_.opset; }
  /// Up to the last one that has a name.
  [[nodiscard]] std::size_t outputs() const;
  [[nodiscard]] std::int64_t declared_outputs() const { return std::ssize(node_.outputs); }
  [[nodiscard]] const std::vector<Tensor>& inputs() const { return inputs_; }
  /// The first input, and what is asked of it most.
  [[nodiscard]] const Tensor& x() const { return inputs_.at(0); }
  [[nodiscard]] const Shape& shape() const { return x().shape(); }
  [[nodiscard]] int rank() const { return shape().rank(); }

  [[nodiscard]] bool has(std::string_view name) const { return input(name) || attribute(name); }
  /// `Tensor()` if it is absent.
  [[nodiscard]] Tensor tensor(std::string_view name) const;
  /// A tensor, or an attribute's number.
  [[nodiscard]] Operand operand(std::string_view name) const;

  /// Empty if it is absent.
  [[nodiscard]] Sizes integers(std::string_view name) const;
  [[nodiscard]] std::vector<double> numbers(std::string_view name) const;
  /// Of exactly `count` values. If it is absent or empty, `fallback` stands for each.
  [[nodiscard]] Sizes integers(std::string_view name, std::size_t count,
                               std::optional<std::int64_t> fallback = {}) const;
  [[nodiscard]] std::int64_t integer(std::string_view name, std::optional<std::int64_t> fallback = {}) const;
  [[nodiscard]] float number(std::string_view name, std::optional<float> fallback = {}) const;
  [[nodiscard]] bool flag(std::string_view name, bool fallback = false) const { return integer(name, fallback) != 0; }
  /// An integer that has to fit an `int`.
  [[nodiscard]] int small(std::string_view name, std::optional<std::int64_t> fallback = {}) const;

  /// "axis" of the first input, from 0.
  [[nodiscard]] int axis(std::optional<std::int64_t> fallback = {}) const;
  /// "axes" of the first input, from 0 and each once, or else its first `count`.
  [[nodiscard]] std::vector<int> axes(int count) const;
  [[nodiscard]] DataType type(std::string_view name, std::optional<DataType> fallback = {}) const;

  [[nodiscard]] std::string_view mode(std::string_view name) const;
  template <class T>
  [[nodiscard]] T mode(std::string_view name, std::initializer_list<std::pair<std::string_view, T>> meanings) const {
    const std::string_view given = mode(name);
    for (const auto& [word, meaning] : meanings) {
      if (word == given) return meaning;
    }
    fail(ErrorCode::unsupported, "{} {} is not supported", name, given);
  }

  [[nodiscard]] std::string_view word(std::string_view name) const;
  /// Empty if it is absent.
  [[nodiscard]] std::vector<std::string> words(std::string_view name) const;

  /// The inputs as they are, with their sequences and padding.
  [[nodiscard]] std::span<Item> items() const { return std::span(items_).first(inputs_.size()); }
  /// The count of an input that is padded along this axis. The importer then has to see to that padding.
  [[nodiscard]] Tensor take_count(std::size_t input, int axis) const;
  [[nodiscard]] Guest guest() const { return node_.result; }

  [[nodiscard]] model::Scope& scope() const { return scope_; }
  [[nodiscard]] const Body& body(std::string_view name) const;
  /// Calls a body with its own inputs.
  [[nodiscard]] Items call(const Body& body, Items inputs) const;

  /// Counts values that an operator is about to compute on the host.
  void spend(std::int64_t values) const { scope_.folding().spend(values); }

 private:
  [[nodiscard]] Tensor input(std::string_view name) const;
  [[nodiscard]] const AttributeProto::Value* attribute(std::string_view name) const;
  template <class T>
  [[nodiscard]] std::vector<T> list(std::string_view name) const;

  const BoundNode& node_;
  Items& items_;
  std::vector<Tensor> inputs_;
  model::Scope& scope_;
};

}  // namespace gltensor::onnx
