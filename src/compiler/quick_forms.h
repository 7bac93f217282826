#pragma once

#include "graph/stage.h"

namespace gltensor::compiler {

/// The stage with cheaper operations wherever one operand is a number, which rules out most of their special cases.
/// With `is_halved`, a result that only goes on to be rounded to a half may be off in its last bit.
graph::Stage with_quick_forms(const graph::Stage& stage, bool is_halved);

}  // namespace gltensor::compiler
