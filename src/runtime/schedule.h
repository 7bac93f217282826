// The one path from a graph to draws: fuse, choose kernels and layouts, place the weights, and share out the memory.
#pragma once

#include <optional>
#include <vector>

#include "runtime/pass.h"
#include "runtime/resident.h"
#include "runtime/tuning.h"

namespace gltensor::runtime {

struct Request {
  std::vector<graph::NodePtr> inputs{};
  /// Distinct, and none of them empty or a leaf.
  std::vector<graph::NodePtr> outputs{};
  /// Empty, or for each output the layout that it must have, if any.
  std::vector<std::optional<kernels::Layout>> layouts{};
  Tuning tuning{};
  /// Whether it will run many times, so that what does not vary is computed once, now.
  bool repeated = false;
};

struct Schedule {
  /// A tensor that is in a texture while the passes run.
  struct Value {
    kernels::Layout layout;
    DataType type;
    GLTexture::Type storage;
    TexturePtr texture{};  ///< Those of the inputs and outputs are for each run to set.
  };
  struct Step {
    Pass pass;
    std::vector<std::size_t> sources;
    std::size_t output;
  };

  std::vector<Value> values;
  std::vector<Step> steps;
  std::vector<std::optional<std::size_t>> inputs;  ///< Nothing for one that no pass reads.
  std::vector<std::size_t> outputs;
  /// For each output, the intermediates that use its texture before it is written.
  std::vector<std::vector<std::size_t>> lodgers;
  std::vector<Resident> borrowed;  ///< The textures of tensors that the passes read, which must stay as they are.
};

/// Needs the context current.
Schedule make_schedule(gl::Device& device, const Request& request);

}  // namespace gltensor::runtime
