// How much of a loop is written out in each step of the shader's.
#pragma once

#include <span>

#include "graph/stage.h"

namespace gltensor::compiler {

/// The arithmetic and the loads of one iteration, in additions.
std::int64_t work_of_iteration(const graph::Stage& stage);
/// The same for what follows the loop.
std::int64_t work_of_result(const graph::Stage& stage);
/// The terms that `merge` takes to add the state of one iteration to a total.
graph::Formula merging_formula(const graph::Stage& stage);

/// How many iterations of each loop one step takes. `lane_axes` are those of the stage's sources.
graph::Sizes choose_unrolling(const graph::Stage& stage, std::span<const int> lane_axes, int planes, bool long_steps);

}  // namespace gltensor::compiler
