#include "compiler/fragile_sums.h"

#include <algorithm>
#include <vector>

namespace gltensor::compiler {
namespace {

using graph::Op;

/// One side of a sum, taken apart as a driver may.
struct Side {
  struct Part {
    graph::TermId id;
    bool is_negated;

    bool operator==(const Part&) const = default;
  };

  Side(const graph::Formula& formula, Part whole) : parts{whole} {
    // It keeps a long chain of sums from taking quadratic time.
    constexpr std::size_t kMostParts = 256;
    for (std::size_t next = 0; next < parts.size(); ++next) {
      const auto [id, is_negated] = parts[next];
      const graph::Term& term = formula[id];
      if (term.op == Op::multiply) factors.insert(factors.end(), term.operands.begin(), term.operands.end());
      if (parts.size() >= kMostParts) continue;
      if (term.op == Op::add || term.op == Op::subtract) parts.push_back({term.operands[0], is_negated});
      if (term.op == Op::add) parts.push_back({term.operands[1], is_negated});
      if (term.op == Op::subtract || term.op == Op::negate) parts.push_back({term.operands.back(), !is_negated});
    }
  }

  std::vector<Part> parts;
  std::vector<graph::TermId> factors;
};

template <class T>
bool meet(const std::vector<T>& a, const std::vector<T>& b) {
  return std::find_first_of(a.begin(), a.end(), b.begin(), b.end()) != a.end();
}

}  // namespace

bool may_be_rewritten(const graph::Formula& formula, const graph::Term& term) {
  if (term.kind != graph::Kind::floating || (term.op != Op::add && term.op != Op::subtract)) return false;
  const Side left(formula, {term.operands[0], false});
  // With its signs turned, so that what cancels is equal.
  const Side right(formula, {term.operands[1], term.op == Op::add});
  return meet(left.parts, right.parts) || meet(left.factors, right.factors);
}

}  // namespace gltensor::compiler
