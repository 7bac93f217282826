#include "graph/formula.h"

#include <algorithm>
#include <cstdlib>

#include "core/integers.h"

namespace gltensor::graph {

std::vector<TermId> Formula::reachable(const std::vector<TermId>& roots) const {
  std::vector<bool> used(terms.size());
  for (const TermId root : roots) used[root] = true;
  std::vector<TermId> order;
  for (TermId id = count_of(terms) - 1; id >= 0; --id) {
    if (!used[id]) continue;
    order.push_back(id);
    for (const TermId operand : terms[id].operands) used[operand] = true;
  }
  std::reverse(order.begin(), order.end());
  return order;
}

double Formula::cost(TermId root) const {
  double total = 0;
  for (const TermId id : reachable({root})) total += cost_of_term(id);
  return total;
}

double Formula::cost_of_term(TermId id) const {
  // The four lanes of a texel mostly share their index arithmetic.
  constexpr double kIndexShare = 0.25;
  constexpr double kWideShare = 4;
  const Term& term = terms[id];
  if (term.operands.empty()) return 0;
  const Term& operand = terms[term.operands.back()];
  return cost_of(term.op) * (operand.range.bounded() ? kIndexShare : (operand.kind == Kind::wide ? kWideShare : 1));
}

std::uint32_t Formula::stepping_variables(TermId coordinate) const {
  const Term& term = terms[coordinate];
  if (term.op == Op::variable) return term.variables;
  if (term.op == Op::remainder || term.op == Op::minimum || term.op == Op::maximum) {
    return stepping_variables(term.operands[0]);
  }
  std::uint32_t variables = 0;
  for (std::size_t i = 0; i < term.factors.size(); ++i) {
    if (std::abs(term.factors[i]) == 1) variables |= stepping_variables(term.operands[i]);
  }
  return variables;
}

}  // namespace gltensor::graph
