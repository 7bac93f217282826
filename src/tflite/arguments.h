#pragma once

#include <span>

#include "core/format.h"
#include "core/integers.h"
#include "tflite/node.h"

namespace gltensor::tflite {

using model::aligned;
using model::as_int;
using model::as_real;
using model::axis_range;
using model::element;
using model::Item;
using model::Items;
using model::list_of;
using model::moved;
using model::positions;
using model::sizes_of;
using model::stacked;

/// What an importer sees of a node. A name is that of an input or of an option. Each throws `bad_file` for what is
/// needed and absent, or of the wrong kind.
///
/// A file's images are [N, H, W, C], and our operators' are planar, [N, C, H, W]. An importer that asks for an `image`
/// works on planar tensors, and so does one that asks for an `operand` if an input already is planar. Its results are
/// then taken as planar too. So a network's images are turned round only at its two ends.
class Arguments {
 public:
  Arguments(const Node& node, Items& items, model::Scope& scope);

  [[nodiscard]] bool has(std::string_view name) const { return static_cast<bool>(item(name)); }
  [[nodiscard]] std::size_t inputs() const { return node_.inputs.size(); }
  [[nodiscard]] std::int64_t outputs() const { return std::ssize(node_.outputs); }
  [[nodiscard]] const Declared& output() const { return *node_.outputs[0]; }

  /// Real values, with the file's order of axes. No tensor if it is absent.
  [[nodiscard]] Tensor tensor(std::string_view name) const { return real(position_of(name), false); }
  [[nodiscard]] Tensor tensor(std::size_t position) const { return real(position, false); }
  /// The same, but never dequantised.
  [[nodiscard]] Tensor raw(std::string_view name) const { return item(name).tensor; }
  /// The steps of an input that has them. An image's are planar, if that is asked for.
  [[nodiscard]] std::optional<model::Quantized> steps(std::string_view name, bool as_image = false);
  /// What stands for 0 among the values that the importer gets.
  [[nodiscard]] std::int64_t zero() const;

  [[nodiscard]] Tensor image(std::string_view name = "x");
  [[nodiscard]] Tensor operand(std::size_t position);
  [[nodiscard]] Tensor x() { return operand(position_of("x")); }
  /// Where an axis of the file's lies in an operand, from 0.
  [[nodiscard]] int axis_in(const Tensor& operand, std::int64_t axis) const;
  /// Turns a result made from operands back to the file's order, and so ends the work on planar tensors.
  [[nodiscard]] Tensor in_file_order(const Tensor& result);

  [[nodiscard]] Sizes integers(std::string_view name) const;
  [[nodiscard]] Sizes integers(std::string_view name, std::size_t count) const;
  [[nodiscard]] std::int64_t integer(std::string_view name) const { return integers(name, 1)[0]; }
  [[nodiscard]] int small(std::string_view name) const { return static_cast<int>(integer(name)); }
  [[nodiscard]] bool flag(std::string_view name) const { return integer(name) != 0; }
  [[nodiscard]] std::vector<double> numbers(std::string_view name) const;
  [[nodiscard]] float number(std::string_view name) const;
  [[nodiscard]] std::string_view mode(std::string_view name) const;

  /// The inputs as they are.
  [[nodiscard]] std::span<Item> items() const { return std::span(items_).first(inputs()); }
  [[nodiscard]] model::Scope& scope() const { return scope_; }
  [[nodiscard]] const model::Network& network(std::size_t which) const { return *node_.networks[which]; }
  /// Runs one of the row's steps. It sees the node's inputs, and `more` as its `earlier`.
  [[nodiscard]] std::vector<Tensor> run_step(std::size_t which, std::vector<Tensor> more = {}) const;
  [[nodiscard]] const std::vector<Tensor>& earlier() const { return items_.back().sequence.value(); }

  /// An importer's results, as the file declares them.
  [[nodiscard]] Items as_declared(Items results) const;

 private:
  [[nodiscard]] std::size_t position_of(std::string_view name) const;
  [[nodiscard]] const Item& item(std::string_view name) const;
  [[nodiscard]] Tensor values_at(std::size_t position, bool as_planar) const;
  [[nodiscard]] Tensor real(std::size_t position, bool as_planar) const;
  [[nodiscard]] Tensor finished(Tensor result, const Declared& declared) const;

  const Node& node_;
  Items& items_;
  model::Scope& scope_;
  bool keeps_steps_;
  bool has_planar_input_ = false;
  bool is_planar_ = false;
};

/// One of the activations that an operator may have fused, by its name.
Tensor activated(const Tensor& x, std::string_view activation);

}  // namespace gltensor::tflite
