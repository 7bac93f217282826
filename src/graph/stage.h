#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/integers.h"
#include "graph/record.h"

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
    std::vector<TermId> bodies;  ///< One for each member of the accumulator.
    Combiner combine;
    Sizes extents;
    DataType type;
    /// If it is set, the result uses the accumulator only where this holds, which is rare.
    std::optional<TermId> needed{};

    bool operator==(const Loop&) const = default;
  };
  /// Gives a term's replacement, or nothing to keep it.
  using Change = std::function<std::optional<Expr>(TermId id, Rewriter& rewriter, Recorder& recorder)>;

  NodePtr output;
  std::vector<const Node*> nodes{};  ///< In order. The output keeps them alive.
  Formula formula{};
  std::vector<NodePtr> sources{};  ///< What its loads number: leaves, and the outputs of earlier stages.
  TermId result = 0;
  std::optional<Loop> loop{};
  Blocking blocking{};
  bool keeps_fp32 = false;  ///< Its output.
  std::string signature{};  ///< Its reduction's.
  Stop stop = Stop::output;

  /// The operators in it.
  [[nodiscard]] std::string name() const;
  /// Those of a model that its nodes are part of, in order.
  [[nodiscard]] std::vector<std::string> layers() const;
  /// Whether its output and its sources may not be halves.
  [[nodiscard]] bool is_in_fp32() const;
  [[nodiscard]] bool sums_products() const;
  /// Whether its loop finds the same tuple all along an axis of the output.
  [[nodiscard]] bool loops_alike_along(int axis) const;
  /// The arithmetic of its loop, in which a multiply-add is two, or else one for each result.
  [[nodiscard]] double operations() const;
  /// Those that are in use, in order, as are the loads.
  [[nodiscard]] std::vector<TermId> terms() const;
  [[nodiscard]] std::vector<const Term*> loads() const;
  /// It keeps only the terms and the sources that it still uses.
  [[nodiscard]] Stage rewritten(const Change& change) const;
};

}  // namespace gltensor::graph
