// The bounds on what one stage may hold.
#pragma once

#include <algorithm>

#include "graph/stage.h"

namespace gltensor::graph {

/// Compile time grows faster than a shader does, and some Adreno compilers crash on very long ones.
struct ShaderSize {
  static constexpr std::ptrdiff_t kMostTerms = 600;

  std::ptrdiff_t terms = 0;
  double cost = 0;
  std::ptrdiff_t numbers = 0;
  std::ptrdiff_t loads = 0;
  bool has_image_steps = false;

  [[nodiscard]] bool fits() const {
    constexpr double kMostCost = 300;
    // Each float is a uniform, and llvmpipe takes cubic time in those and in fetches.
    constexpr std::ptrdiff_t kMostNumbers = 32;
    constexpr std::ptrdiff_t kMostLoads = 96;
    // Most of the terms of an image step choose a channel, and fold away in the shader.
    const std::ptrdiff_t scale = has_image_steps ? 4 : 1;
    return terms <= kMostTerms * scale && cost <= kMostCost * static_cast<double>(scale) &&
           numbers < kMostNumbers * scale && loads <= kMostLoads;
  }
};

inline std::ptrdiff_t numbers_in(const Formula& formula) {
  const auto is_number = [](const Term& term) { return term.op == Op::literal && term.kind == Kind::floating; };
  return std::count_if(formula.terms.begin(), formula.terms.end(), is_number);
}

inline ShaderSize shader_size(const Stage& stage) {
  const std::vector<TermId> terms = stage.terms();
  ShaderSize size{.terms = std::ssize(terms), .numbers = numbers_in(stage.formula), .loads = std::ssize(stage.loads())};
  for (const TermId id : terms) size.cost += stage.formula.cost_of_term(id);
  const auto is_image_step = [](const Node* node) { return node->is(Map::Form::image); };
  size.has_image_steps = std::any_of(stage.nodes.begin(), stage.nodes.end(), is_image_step);
  return size;
}

}  // namespace gltensor::graph
