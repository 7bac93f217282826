// What the graph passes work on. Each fills in its own part, from those before it.
#pragma once

#include <unordered_set>
#include <vector>

#include "compiler/arenas.h"
#include "compiler/compile.h"
#include "compiler/layout_choice.h"

namespace gltensor::compiler {

struct Compilation {
  Graph graph;
  const Target& target;
  const Tuning& tuning;

  double least_time = 0;  ///< Of a run, in microseconds: what its arithmetic alone takes.
  std::vector<graph::Stage> stages{};
  std::unordered_set<const graph::Node*> exact{};  ///< What stays float32 under `Precision::fp16`, whatever its size.
  // One for each stage.
  std::vector<const Variant*> variants{};
  std::vector<Method> methods{};
  Layouts layouts{};
  std::vector<Arena> arenas{};
  Blueprint blueprint{};  ///< It has a pass for each stage.

  /// Whether a float32 tensor is stored as halves.
  [[nodiscard]] bool is_halved(const graph::Node& node) const;
  /// Whether a stage's products, and short sums of them, are halves.
  [[nodiscard]] bool multiplies_halves(const graph::Stage& stage) const;
  /// Of one that has its layout.
  [[nodiscard]] StorageType storage_of(const graph::Node& node) const;
  /// Adds to `exact` what a stage may not have as halves.
  void keep_exact(const graph::Stage& stage);
  /// What each run must gain, in microseconds, for one more such program to be worth compiling.
  [[nodiscard]] double price_of(const Estimate& program) const;
  /// The textures that one stage may read.
  [[nodiscard]] int most_sources() const;
  /// Those that the caller, a user's filter or an existing texture leaves no choice in.
  [[nodiscard]] Layouts fixed_layouts() const;
  [[nodiscard]] int texel_bytes(const graph::Node& node) const;
  [[nodiscard]] Texels texels_of(const graph::Stage& stage, const LaneAxes& lane_axes) const;
};

void adapt_graph(Compilation& compilation);
void choose_precisions(Compilation& compilation);
void merge_stages(Compilation& compilation);
void lay_out(Compilation& compilation);
void gather_in_arenas(Compilation& compilation);
void write_shaders(Compilation& compilation);
void place(Compilation& compilation);

}  // namespace gltensor::compiler
