// Fused formulas as GLSL statements, for the tags of a kernel.
//
// Each lane is written as scalar code. Equal terms are one term, so lanes and planes share their fetches and addresses
// wherever they can, with no rule for any particular operator.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "kernels/kernel.h"

namespace gltensor::kernels {

class ShaderWriter {
 public:
  /// A value for each of the stage's variables.
  using Bindings = std::array<graph::Expr, graph::Stage::kFirstImageVariable + 4>;
  /// A value for each lane of each plane.
  using Cell = std::vector<std::array<graph::Expr, kLanes>>;

  ShaderWriter(const graph::Stage& stage, const Placement& placement);

  [[nodiscard]] graph::Builder& builder() { return builder_; }
  /// An integer that the shader has under `name`, from 0 to `extent` - 1.
  graph::Expr variable(const std::string& name, std::int64_t extent);
  /// The fragment's cell, as a coordinate for each axis of the output.
  [[nodiscard]] const graph::Exprs& cell() const { return cell_; }
  /// The cell whose elements are `value(bindings, plane, lane)`, and zero where no cell has such an element.
  template <class Value>
  Cell for_cell(graph::Kind kind, const Value& value);

  /// One of the stage's terms, with its loads turned into fetches.
  graph::Expr lower(graph::TermId term, const Bindings& bindings, graph::Expr accumulator = {});
  /// A lane of the shader's `sum0`, `sum1` and so on.
  graph::Expr accumulator(graph::Kind kind, int plane, int lane);

  /// Declares what `values` need and is not declared yet, apart from what depends on `excluded`.
  std::string statements(const graph::Exprs& values, graph::Expr excluded = {});
  /// Starts another function, in which nothing is declared yet.
  void leave_function() { declared_.clear(); }
  /// A term that is declared already, or needs no declaration.
  std::string name_of(graph::Expr value);
  std::string vector_of(const std::array<graph::Expr, kLanes>& lanes);
  /// Computes the stage's result from the accumulators, and stores it.
  std::string store(const Cell& accumulators);
  /// The kernel, with the tags and constants that all kernels have. Call it last.
  Kernel finish(std::string_view source, Tags tags) const;

 private:
  graph::Expr fetch(int source, const graph::Exprs& at);
  std::string constant(graph::Kind kind, graph::Scalar value);
  std::string spell(graph::TermId id);
  std::string spell_sum(const graph::Term& term, const std::vector<std::string>& operands) const;
  std::string spell_division(const graph::Term& term, const std::string& dividend) const;

  const graph::Stage& stage_;
  const Placement& placement_;
  graph::Builder builder_;
  std::vector<std::string> variable_names_;
  graph::Exprs cell_;
  std::vector<bool> declared_;
  std::vector<unsigned> constants_;
};

graph::Exprs lanes_of(const ShaderWriter::Cell& cell);
std::string_view vector_type(graph::Kind kind);

template <class Value>
ShaderWriter::Cell ShaderWriter::for_cell(graph::Kind kind, const Value& value) {
  const Layout& layout = placement_.output;
  Cell result(layout.planes);
  for (int plane = 0; plane < layout.planes; ++plane) {
    for (int lane = 0; lane < kLanes; ++lane) {
      const graph::Exprs at = layout.element_of(cell_, plane, lane);
      Bindings bindings;
      bool exists = layout.lane_axis >= 0 || lane == 0;
      for (int axis = 0; axis < layout.shape.rank(); ++axis) {
        bindings[axis] = at[axis];
        exists = exists && at[axis].range().low < layout.shape[axis];
      }
      result[plane][lane] = exists ? value(bindings, plane, lane) : builder_.number(kind, 0);
    }
  }
  return result;
}

}  // namespace gltensor::kernels
