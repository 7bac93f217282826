#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "gltensor/runtime/plan.h"

namespace gltensor::cli {

/// The work before or after a model. What is done for each of many frames or tiles gets a plan, which lasts for as long
/// as its inputs keep their shapes.
class Stage {
 public:
  using Work = std::function<std::vector<Tensor>(const std::vector<Tensor>&)>;

  Stage(GLContext& context, std::size_t max_bytes, bool repeats)
      : context_(context), max_bytes_(max_bytes), repeats_(repeats) {}

  /// `work` must be the same in each call.
  std::vector<Tensor> run(const std::vector<Tensor>& inputs, const Work& work);

 private:
  GLContext& context_;
  std::size_t max_bytes_;
  bool repeats_;
  std::vector<Shape> shapes_;
  std::optional<Plan> plan_;
};

}  // namespace gltensor::cli
