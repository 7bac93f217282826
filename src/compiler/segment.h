// All that a plan is, as plain data. It is what a saved plan holds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/script.h"
#include "compiler/tiling.h"
#include "gltensor/core/tensor_info.h"

namespace gltensor::compiler {

/// One graph, compiled.
struct Segment {
  struct Output {
    Port port;
    graph::ValuesPtr constant{};  ///< Or else it is the work's output `index`, reshaped.
    std::size_t index = 0;
  };
  /// An input whose values are indices, as `graph::IndexBounds` describes.
  struct Indices {
    std::size_t input = 0;
    graph::Sizes sizes;
  };

  std::vector<Port> inputs{};
  std::vector<Output> outputs{};
  std::vector<Indices> indices{};
  /// At most one of them, and none if all the outputs are constants.
  std::optional<Blueprint> whole{};
  std::optional<Tiling> tiling{};
};

struct PlanContents {
  /// An input that decided shapes, and the values that it must therefore have.
  struct Setting {
    std::size_t input = 0;
    graph::ValuesPtr values;
  };

  std::vector<TensorInfo> inputs{};
  std::vector<TensorInfo> outputs{};
  std::vector<Setting> settings{};
  std::vector<Segment> segments{};
  std::optional<Script> script{};  ///< Without one, the only segment has the plan's inputs and outputs.
  PlanOptions options{};
  std::string target{};  ///< The renderer that it was compiled for, for messages.
};

}  // namespace gltensor::compiler
