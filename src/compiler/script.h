#pragma once

#include <optional>
#include <vector>

#include "gltensor/core/shape.h"
#include "graph/values.h"

namespace gltensor::compiler {

/// The order in which segments run, where a plan branches or loops on its data. Tensors pass between its steps in
/// numbered slots, of which the first hold the plan's inputs.
struct Script {
  enum class Action {
    run,    ///< Runs the segment `target` on `from`, into `to`.
    move,   ///< Gives each of `to` what `from` had, all at once.
    jump,   ///< Goes on at the step `target`, unless it has a `from` whose first element is not zero.
    count,  ///< Gives `to` the int64 after the first of `from`, and jumps unless that is below the second.
  };
  struct Step {
    Action action = Action::run;
    std::size_t target = 0;
    std::vector<std::size_t> from{};
    std::vector<std::size_t> to{};
  };
  struct Constant {
    std::size_t slot = 0;
    Shape shape;
    graph::ValuesPtr values;
  };
  struct Result {
    std::size_t slot = 0;
    std::optional<std::size_t> count{};  ///< The slot that says how much of the axis is not padding, if any is.
    int axis = 0;
  };

  std::size_t slots = 0;
  std::vector<Constant> constants{};
  std::vector<Step> steps{};
  std::vector<Result> results{};
};

}  // namespace gltensor::compiler
