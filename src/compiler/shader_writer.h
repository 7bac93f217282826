// A fused formula, for each element of the cell that a fragment writes.
//
// Each lane has scalar terms of its own. Equal terms are one term, so lanes and planes share their fetches and
// addresses wherever they can, with no rule for any particular operator.
#pragma once

#include <array>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/kernel.h"
#include "compiler/statements.h"

namespace gltensor::compiler {

class ShaderWriter {
 public:
  /// A value for each of the stage's variables.
  using Bindings = std::array<graph::Expr, graph::Reduce::kFirstLoopVariable + Shape::kMaxRank>;
  /// A value for each lane of each plane.
  using Cell = std::vector<Lanes>;

  ShaderWriter(const graph::Stage& stage, const Placement& placement);

  [[nodiscard]] graph::Builder& builder() { return builder_; }
  [[nodiscard]] Statements& statements() { return statements_; }
  graph::Expr variable(const std::string& name, std::int64_t extent) { return statements_.variable(name, extent); }
  /// The cell whose elements are `value(bindings, plane, lane)`, and zero where no cell has such an element.
  template <class Value>
  Cell for_cell(graph::Kind kind, const Value& value);
  /// A plane whose unused lanes have whatever makes it shortest to write.
  Lanes filled(const Cell& cell, int plane);

  /// One of the stage's terms, with its loads turned into fetches.
  graph::Expr lower(graph::TermId id, const Bindings& bindings, const graph::State& totals = {});
  /// Computes the stage's result from the totals of each member, and stores it.
  std::string store(const std::vector<Cell>& totals);
  /// The kernel, with the tags and constants that all kernels have. Call it last.
  Kernel finish(ShaderTags tags) const;

 private:
  /// A term, and the values of the totals and the variables that it depends on.
  using Instance = std::array<graph::TermId, 2 + std::tuple_size_v<Bindings>>;
  struct HashOfIds {
    std::size_t operator()(const Instance& ids) const {
      return std::hash<std::string_view>()({reinterpret_cast<const char*>(ids.data()), sizeof ids});
    }
  };

  /// The same for equal totals alone. Some of their members may be equal by chance, as a count is.
  graph::TermId number_of(const graph::State& totals);

  [[nodiscard]] bool is_in_block(std::int64_t source) const;
  graph::Expr fetch(int source, const graph::Exprs& at);
  graph::Exprs texel_of(int source, const graph::Exprs& at);
  [[nodiscard]] std::string spell_fetch(int source, const std::vector<std::string>& at) const;

  const graph::Stage& stage_;
  const Placement& placement_;
  Arithmetic arithmetic_;
  graph::Builder builder_;
  Statements statements_;
  // Of the fragment's cell, and unset where no cell has one.
  std::vector<std::array<std::optional<Bindings>, kLanes>> elements_;
  std::unordered_map<Instance, graph::Expr, HashOfIds> lowered_;
  std::map<std::vector<graph::TermId>, graph::TermId> states_;
  std::unordered_map<Instance, graph::Expr, HashOfIds> texels_;  // by the source, and the coordinates
};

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
