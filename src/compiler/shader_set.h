// The shaders of a graph's stages, as they are kept between processes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "compiler/kernel.h"

namespace gltensor::compiler {

/// All that decides a kernel.
struct KernelJob {
  const graph::Stage* stage = nullptr;
  Placement placement;
  bool long_steps = false;
};

struct ShaderSet {
  struct Use {
    std::size_t shader = 0;
    std::vector<unsigned> constants{};
    std::int64_t steps = 0;
  };

  std::vector<KernelCode> shaders;
  std::vector<Use> uses;  ///< One for each job.

  /// Equal keys stand for equal sets.
  static std::string key_for(std::span<const KernelJob> jobs);
  static ShaderSet from_bytes(std::string_view bytes);
  [[nodiscard]] std::string bytes() const;
};

}  // namespace gltensor::compiler
