// What the graph passes work on. Each fills in its own part, from those before it.
#pragma once

#include <unordered_set>
#include <vector>

#include "compiler/compile.h"
#include "compiler/layout_choice.h"

namespace gltensor::compiler {

struct Compilation {
  Graph graph;
  const Target& target;
  const Tuning& tuning;

  std::vector<graph::Stage> stages{};
  std::unordered_set<const graph::Node*> exact{};  ///< What stays float32 under `Precision::fp16`, whatever its size.
  // One for each stage.
  std::vector<const Variant*> variants{};
  std::vector<Method> methods{};
  Layouts layouts{};
  Blueprint blueprint{};  ///< It has a pass for each stage.

  /// Whether a float32 tensor is stored as halves.
  [[nodiscard]] bool is_halved(const graph::Node& node) const;
};

void choose_precisions(Compilation& compilation);
void lay_out(Compilation& compilation);
void write_shaders(Compilation& compilation);
void place(Compilation& compilation);

}  // namespace gltensor::compiler
