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
using model::axis_range;
using model::in_float32;
using model::Sizes;
using model::sizes_of;

/// What an importer sees of a node. A name is that of an input or of an attribute, whichever the node has.
/// Each throws `bad_file` for one that is needed and absent, or of the wrong kind.
class Arguments {
 public:
  Arguments(const BoundNode& node, std::vector<Tensor> inputs, model::Allowance& folding)
      : node_(node), inputs_(std::move(inputs)), folding_(folding) {}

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

  /// Counts values that an operator is about to compute on the host.
  void spend(std::int64_t values) const { folding_.spend(values); }

 private:
  [[nodiscard]] Tensor input(std::string_view name) const;
  [[nodiscard]] const AttributeProto::Value* attribute(std::string_view name) const;
  template <class T>
  [[nodiscard]] std::vector<T> list(std::string_view name) const;

  const BoundNode& node_;
  std::vector<Tensor> inputs_;
  model::Allowance& folding_;
};

}  // namespace gltensor::onnx
