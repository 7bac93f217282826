// The terms of a shader as GLSL. Each is declared once, when it is first needed.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "compiler/layout.h"

namespace gltensor::compiler {

using Lanes = std::array<graph::Expr, kLanes>;

class Statements {
 public:
  /// What is declared while one lives is in a block of its own, and is forgotten afterwards.
  class Scope {
   public:
    explicit Scope(Statements& statements)
        : statements_(statements), names_(statements.names_), vectors_(statements.vectors_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      statements_.names_ = std::move(names_);
      statements_.vectors_ = std::move(vectors_);
    }

   private:
    Statements& statements_;
    std::vector<std::string> names_;
    std::map<std::array<graph::TermId, kLanes>, std::string> vectors_;
  };

  /// Spells a fetch from a source, given its coordinates.
  using SpellFetch = std::function<std::string(int source, const std::vector<std::string>& coordinates)>;

  /// `subject` is for messages.
  Statements(graph::Builder& builder, std::function<std::string()> subject, SpellFetch spell_fetch)
      : builder_(builder), subject_(std::move(subject)), spell_fetch_(std::move(spell_fetch)) {}

  /// An integer that the shader has under `name`, from 0 to `extent` - 1.
  graph::Expr variable(const std::string& name, std::int64_t extent);
  /// A lane of the shader's `sum0`, `sum1` and so on.
  graph::Expr accumulator(graph::Kind kind, int number, int lane);

  // These give an expression, and declare what it needs.
  std::string scalar(graph::Expr value);
  std::string vector(const Lanes& lanes);
  std::string vector_or_scalar(const Lanes& lanes);
  /// A literal, for a place where a driver can make no wrong use of knowing that it is zero.
  std::string plain_name_of(graph::Expr literal);
  /// An operand of ?: with no call in it. ANGLE would branch, and SwiftShader takes exponential time over many
  /// branches.
  std::string choice(const std::string& operand);
  /// As `vector_or_scalar`, with half precision.
  std::string half_operand(const Lanes& lanes);
  /// What is fetched from that source has half precision.
  void take_as_halves(int source) { half_sources_.insert(source); }
  [[nodiscard]] bool takes_as_halves(std::int64_t source) const { return half_sources_.count(source) != 0; }
  /// Declares all that `lanes` need, apart from what depends on `variable` or an accumulator.
  void declare_apart_from(const Lanes& lanes, graph::Expr variable);

  /// The declarations since the last call.
  std::string take() { return std::exchange(code_, {}); }
  /// The values of the uniform that `constant_name` spells.
  [[nodiscard]] const std::vector<unsigned>& constants() const { return constants_; }

 private:
  [[nodiscard]] const graph::Formula& formula() const { return builder_.formula(); }
  std::string& name_of(graph::TermId id);
  std::string scalar(graph::TermId id) { return scalar({&builder_, id}); }
  std::string declare(std::string_view type, const std::string& value, bool is_half = false);
  [[nodiscard]] bool is_half(const std::string& name) const {
    return halves_.count(name.substr(0, name.find('.'))) != 0;
  }
  std::string literal(const graph::Term& term);
  std::string constant(graph::Kind kind, Scalar value, bool is_parameter = false);
  std::string spell(const graph::Term& term);
  [[nodiscard]] std::string spell_division(const graph::Term& term, const std::string& dividend) const;
  [[nodiscard]] std::optional<std::string> existing_vector(const Lanes& lanes);
  [[nodiscard]] bool can_be_one_operation(const Lanes& lanes);
  std::string spell_vector(const Lanes& lanes);
  void declare_vectors_under(const Lanes& lanes);
  void mask_whole_texel(graph::Expr value);

  graph::Builder& builder_;
  std::function<std::string()> subject_;
  SpellFetch spell_fetch_;
  std::vector<std::string> variable_names_;
  // In the order of declaration, which stages of other sizes have in common. Empty for a term not yet declared.
  std::vector<std::string> names_;
  std::map<std::array<graph::TermId, kLanes>, std::string> vectors_;
  std::vector<bool> hoisted_;
  std::set<std::int64_t> half_sources_;
  std::set<std::string> halves_;                    // the names that have half precision
  std::map<std::string, std::string> half_copies_;  // of other operands
  int declared_ = 0;
  std::string code_;
  std::vector<unsigned> constants_;
  std::map<std::pair<unsigned, bool>, std::size_t> places_;  // in those
};

/// An element of the uniform that holds `Kernel::constants`.
std::string constant_name(std::size_t index);
std::string_view vector_type(graph::Kind kind);

}  // namespace gltensor::compiler
