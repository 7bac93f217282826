// Fused formulas as GLSL statements, for the tags of a kernel.
//
// Each lane is written as scalar code. Equal terms are one term, so lanes and planes share their fetches and addresses
// wherever they can, with no rule for any particular operator.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "compiler/kernel.h"

namespace gltensor::compiler {

class ShaderWriter {
 public:
  /// A value for each of the stage's variables.
  using Bindings = std::array<graph::Expr, graph::Reduce::kFirstLoopVariable + Shape::kMaxRank>;
  /// A value for each lane of each plane.
  using Cell = std::vector<std::array<graph::Expr, kLanes>>;

  ShaderWriter(const graph::Stage& stage, const Placement& placement);

  [[nodiscard]] graph::Builder& builder() { return builder_; }
  /// An integer that the shader has under `name`, from 0 to `extent` - 1.
  graph::Expr variable(const std::string& name, std::int64_t extent);
  /// The cell whose elements are `value(bindings, plane, lane)`, and zero where no cell has such an element.
  template <class Value>
  Cell for_cell(graph::Kind kind, const Value& value);

  /// One of the stage's terms, with its loads turned into fetches.
  graph::Expr lower(graph::TermId id, const Bindings& bindings, graph::Expr accumulator = {});
  /// A lane of the shader's `sum0`, `sum1` and so on.
  graph::Expr accumulator(graph::Kind kind, int plane, int lane);

  /// Declares what `values` need and is not declared yet, apart from what depends on `excluded`.
  std::string statements(const graph::Exprs& values, graph::Expr excluded = {});
  /// A term that is declared already, or needs no declaration.
  std::string name_of(graph::Expr value);
  /// In its shortest spelling, which is a scalar only if that is allowed.
  std::string vector_of(const std::array<graph::Expr, kLanes>& lanes, bool may_be_scalar = false);
  /// Computes the stage's result from the accumulators, and stores it.
  std::string store(const Cell& accumulators);
  /// The kernel, with the tags and constants that all kernels have. Call it last.
  Kernel finish(std::string_view source, Tags tags) const;

 private:
  /// A term, and the values of the accumulator and the variables that it depends on.
  using Instance = std::array<graph::TermId, 2 + std::tuple_size_v<Bindings>>;

  [[nodiscard]] bool is_in_block(std::int64_t source) const;
  graph::Expr fetch(int source, const graph::Exprs& at);
  graph::Exprs texel_of(int source, const graph::Exprs& at);
  std::string constant(graph::Kind kind, Scalar value);
  std::string spell(graph::TermId id);
  std::string spell_division(const graph::Term& term, const std::string& dividend) const;

  const graph::Stage& stage_;
  const Placement& placement_;
  Arithmetic arithmetic_;
  graph::Builder builder_;
  std::vector<std::string> variable_names_;
  // Of the fragment's cell, and unset where no cell has one.
  std::vector<std::array<std::optional<Bindings>, kLanes>> elements_;
  std::map<Instance, graph::Expr> lowered_;
  std::map<std::vector<graph::TermId>, graph::Expr> texels_;  // by the source, and the coordinates
  // In the order of declaration, which stages of other sizes have in common. Empty for a term not yet declared.
  std::vector<std::string> names_;
  int declared_ = 0;
  std::vector<unsigned> constants_;
};

/// An element of the uniform that holds `Kernel::constants`.
std::string constant_name(std::size_t index);
graph::Exprs lanes_of(const ShaderWriter::Cell& cell);
std::string_view vector_type(graph::Kind kind);

template <class Value>
ShaderWriter::Cell ShaderWriter::for_cell(graph::Kind kind, const Value& value) {
  Cell result(elements_.size());
  for (int plane = 0; plane < count_of(elements_); ++plane) {
    for (int lane = 0; lane < kLanes; ++lane) {
      const std::optional<Bindings>& at = elements_[plane][lane];
      result[plane][lane] = at ? value(*at, plane, lane) : builder_.number(kind, 0);
    }
  }
  return result;
}

}  // namespace gltensor::compiler
