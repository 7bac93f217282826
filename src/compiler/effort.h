// What one fragment of a stage has to do, counted from its formula with no shader written.
#pragma once

#include <vector>

#include "compiler/layout.h"
#include "graph/stage.h"

namespace gltensor::compiler {

/// How a tensor is stored, as far as a pass's speed depends on it.
struct Texel {
  int lane_axis = -1;
  int bytes = 0;   ///< Zero for weights in a block.
  int pixels = 0;  ///< Of its cells, along its last axis. Zero if it is not known yet, and may suit its readers.
};

struct Texels {
  std::vector<Texel> sources;
  Texel output;
  bool multiplies_halves = false;
};

struct Effort {
  double instructions = 0;
  double fetches = 0;
  double wide_fetches = 0;    ///< Those among them of more than 8 bytes.
  double skipped_texels = 0;  ///< Those that lie between the fetches of neighbouring fragments.
  double block_vectors = 0;
};

struct FragmentEffort {
  Effort once;
  Effort step;
  double steps = 0;
};

/// What lanes, pixels and taps have in common is counted once, as the shader has it once.
FragmentEffort effort_of(const graph::Stage& stage, const Texels& texels, CellShape cell, bool long_steps);

}  // namespace gltensor::compiler
