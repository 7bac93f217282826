#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "graph/formula.h"

namespace gltensor::graph {

class Builder;

/// A term of a formula that is being built.
struct Expr {
  Builder* builder = nullptr;
  TermId id = 0;

  /// Valid until the next term is made.
  [[nodiscard]] const Term& term() const;
  [[nodiscard]] Kind kind() const { return term().kind; }
  [[nodiscard]] Range range() const { return term().range; }
  /// Its value, if it is a literal.
  [[nodiscard]] std::optional<Scalar> known() const;
};

using Exprs = std::vector<Expr>;

/// Builds a formula in which equal terms are one term, and index arithmetic is as simple as its ranges allow.
/// That is what lets the lanes of a texel share a fetch: with c = 4 * s + lane, c / 4 becomes s.
class Builder {
 public:
  Builder() = default;
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  [[nodiscard]] const Formula& formula() const { return formula_; }
  Formula take() { return std::move(formula_); }

  Expr literal(Kind kind, Scalar value);
  Expr integer(std::int64_t value) { return literal(Kind::integer, value); }
  /// `value` as a literal of any kind.
  Expr number(Kind kind, double value);
  /// Runs from 0 to `extent` - 1.
  Expr variable(int number, std::int64_t extent);
  Expr parameter(std::int64_t value) { return leaf(Op::parameter, Kind::integer, value, {}); }
  Expr accumulator(Kind kind, int number = 0) { return leaf(Op::accumulator, kind, number, {}); }
  /// A term that is opaque to simplification, such as a load.
  Expr leaf(Op op, Kind kind, Scalar value, const Exprs& operands, Range range = {});
  Expr glsl(const std::string& function, const Exprs& operands);

  Expr apply(Op op, const Exprs& operands);
  Expr quotient(Expr dividend, std::int64_t divisor);
  Expr remainder(Expr dividend, std::int64_t divisor);
  /// A term like one of `from`'s, with other operands.
  Expr rebuild(const Formula& from, const Term& term, const Exprs& operands);

 private:
  /// A constant and multiples of bounded terms.
  struct Sum {
    std::map<TermId, std::int64_t> factors;
    std::int64_t constant = 0;
  };
  /// A sum as `step * multiple + rest`.
  struct Split {
    std::int64_t step;
    Sum multiple;
    Sum rest;
  };

  Expr intern(Term term);
  TermId& slot_of(const Term& term);
  Expr plain(Op op, Scalar value, const Exprs& operands, Range range = {});
  std::optional<Expr> simplify_logic(Op op, const Exprs& operands);

  // In index_algebra.cc.
  std::optional<Expr> simplify_integers(Op op, Expr a, Expr b);
  std::optional<Expr> compare(Op op, const Sum& difference);
  Expr extremum(Op op, Expr a, Expr b);
  Expr find_quotient(Expr dividend, std::int64_t divisor);
  [[nodiscard]] Sum sum_of(TermId id) const;
  static void add_to(Sum& sum, const Sum& more, std::int64_t times);
  [[nodiscard]] Range range_of(const Sum& sum) const;
  Expr build(Sum sum);
  bool rejoin(Sum& sum);
  static Split split(const Sum& sum, std::int64_t step);
  [[nodiscard]] std::optional<Split> split_below(const Sum& sum, std::int64_t divisor) const;

  Formula formula_;
  std::vector<TermId> index_;  // a hash table, at most half full
  // `rejoin` asks for those of every remainder under a sum, which would take exponential time in a chain of reshapes.
  std::map<std::pair<TermId, std::int64_t>, TermId> quotients_;
};

inline const Term& Expr::term() const { return builder->formula()[id]; }

inline std::optional<Scalar> Expr::known() const {
  return term().op == Op::literal ? std::optional(term().value) : std::nullopt;
}

/// Copies terms of one formula into a builder, with some of them replaced.
class Rewriter {
 public:
  /// Gives a term's replacement, or nothing to copy it with its operands rewritten.
  using Hook = std::function<std::optional<Expr>(TermId id, Rewriter& rewriter)>;

  Rewriter(const Formula& from, Builder& to, Hook hook)
      : from_(from), to_(to), hook_(std::move(hook)), done_(from.terms.size()) {}

  Expr operator()(TermId id);
  Exprs operands(TermId id);

 private:
  const Formula& from_;
  Builder& to_;
  Hook hook_;
  std::vector<Expr> done_;
};

}  // namespace gltensor::graph
