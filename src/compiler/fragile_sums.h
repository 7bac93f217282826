// GLSL ES 3.00 has no `precise`, so drivers treat floats as real numbers. To them (x + b) - b is x, x - x is 0 even for
// an infinity, and a * b + a * c is a * (b + c), which may overflow.
#pragma once

#include "graph/formula.h"

namespace gltensor::compiler {

/// Whether a term is a sum or difference of floats whose two sides have a part that cancels, or a factor in common.
bool may_be_rewritten(const graph::Formula& formula, const graph::Term& term);

}  // namespace gltensor::compiler
