// How long a pass takes. It decides what is fused, which loops are split, and each stage's variant.
#pragma once

#include "compiler/effort.h"
#include "core/target.h"

namespace gltensor::compiler {

struct Estimate {
  double time = 0;    ///< In microseconds.
  double length = 0;  ///< Of the shader, in instructions.
};

Estimate estimate_of(const graph::Stage& stage, const Texels& texels, CellShape cell, bool long_steps,
                     const Costs& costs);

}  // namespace gltensor::compiler
