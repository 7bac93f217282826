#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/integers.h"
#include "graph/node.h"

namespace gltensor::graph {

/// Bits of `Term::variables`.
constexpr std::uint32_t kOutputVariables = (1U << Shape::kMaxRank) - 1;
constexpr std::uint32_t kLoopVariables = kOutputVariables << Reduce::kFirstLoopVariable;

/// Why a stage's output is stored, and not computed inside the stages that read it.
enum class Stop {
  output,
  is_filter,
  read_by_filter,
  fusion_off,
  compared,
  too_many_sources,
  too_long,
  too_costly,
  several_readers,
  reader_has_loop,
  read_repeatedly,
  loses_blocking,
};

/// As a clause, such as "it is an output".
std::string_view to_string(Stop stop);

/// Nodes fused into one pass, which stores one node's values.
///
/// `result` is a formula of the output's coordinates. At most one reduction feeds it, as its accumulator.
struct Stage {
  struct Loop {
    TermId body;
    Op combine;
    Sizes extents;
    DataType type;
  };

  NodePtr output;
  std::string name{};  ///< The operators in it.
  Formula formula{};
  std::vector<NodePtr> sources{};  ///< What its loads number: leaves, and the outputs of earlier stages.
  TermId result = 0;
  std::optional<Loop> loop{};
  Blocking blocking{};
  bool keeps_fp32 = false;            ///< Its output.
  bool in_fp32 = false;               ///< Its output and its sources.
  std::string signature{};            ///< Its reduction's.
  std::vector<std::string> layers{};  ///< Those of a model that its nodes are part of, in order.
  Stop stop = Stop::output;

  /// The arithmetic of its loop, in which a multiply-add is two, or else one for each result.
  [[nodiscard]] double operations() const {
    const double each =
        !loop ? 1 : product_of<double>(loop->extents) * (formula[loop->body].op == Op::multiply ? 2 : 1);
    return each * static_cast<double>(output->shape.elements());
  }

  /// Those that are in use.
  [[nodiscard]] std::vector<const Term*> loads() const {
    std::vector<const Term*> found;
    if (formula.terms.empty()) return found;
    for (const TermId id : formula.reachable({result, loop ? loop->body : result})) {
      if (formula[id].op == Op::load) found.push_back(&formula[id]);
    }
    return found;
  }
};

}  // namespace gltensor::graph
