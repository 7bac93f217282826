// A scalar computation from coordinates, as a graph of terms. Element-wise work, index maps and resampling are all
// formulas, so fusing them is substitution.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "graph/op.h"

namespace gltensor::graph {

using TermId = int;

/// Bounds on an integer. An unbounded one may be anything, and may wrap.
struct Range {
  static constexpr std::int64_t kLimit = std::numeric_limits<std::int32_t>::max();

  std::int64_t low = -kLimit - 1;
  std::int64_t high = kLimit + 1;

  [[nodiscard]] bool bounded() const { return low >= -kLimit && high <= kLimit; }
  bool operator==(const Range&) const = default;
};

/// What `value` means depends on `op`:
///   literal, parameter    the value; a parameter's is kept out of the shader's text, so that programs can be shared
///   variable              its number
///   accumulator           the number of the member
///   load, fetch           the number of the source; the operands are coordinates, of an element and of a texel
///   glsl                  an index into `Formula::functions`
///   linear                the constant that is added to the operands times `factors`
///   quotient, remainder   the positive divisor; both round down
struct Term {
  Op op = Op::literal;
  Kind kind = Kind::integer;
  Scalar value = 0;
  std::vector<TermId> operands{};
  std::vector<std::int64_t> factors{};
  Range range{};
  std::uint32_t variables = 0;  ///< A bit for each that it depends on.

  bool operator==(const Term&) const = default;
};

/// The bit of `Term::variables` that stands for the accumulator.
constexpr std::uint32_t kAccumulatorBit = 1U << 31;

struct Formula {
  /// Operands come before their users. Not all terms need be in use.
  std::vector<Term> terms;
  /// Users' GLSL, each as "(float a, float b) { return ...; }".
  std::vector<std::string> functions;

  bool operator==(const Formula&) const = default;
  const Term& operator[](TermId id) const { return terms[id]; }
  /// The terms that `roots` depend on and the roots themselves, in order.
  [[nodiscard]] std::vector<TermId> reachable(const std::vector<TermId>& roots) const;
  /// The rough cost of one evaluation, without its loads.
  [[nodiscard]] double cost(TermId root) const;
  /// The same for a term without its operands.
  [[nodiscard]] double cost_of_term(TermId id) const;
  /// The variables that move a coordinate one step at a time, as a bit for each.
  [[nodiscard]] std::uint32_t stepping_variables(TermId coordinate) const;
};

}  // namespace gltensor::graph
