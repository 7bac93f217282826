#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "gltensor/runtime/tensor.h"

namespace gltensor {

struct TunedLayer {
  std::string layer;    ///< The operator and its shapes. It stands for all the layers that are alike.
  std::string variant;  ///< The one that was stored.
  double untuned_seconds = 0;
  double tuned_seconds = 0;
};

struct TuningReport {
  double untuned_seconds = 0;  ///< Of a whole run.
  double tuned_seconds = 0;
  int variants_tried = 0;
  int variants_left = 0;  ///< When the budget ran out.
  /// The variants that this driver failed to run or ran wrongly, each with the reason. None of them was stored.
  std::vector<std::string> rejected;
  std::vector<TunedLayer> layers;
};

/// Times the ways to run each convolution, matrix product and reduction of `compile(inputs, outputs, options)` on
/// `samples`, checks their results, and stores the fastest in the context and its cache folder. Plans compiled
/// afterwards use them.
///
/// It starts no further variant once `budget` is spent, and then still times the winners together.
/// It throws as `compile` and `Plan::run` do for the untuned plan.
TuningReport tune(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
                  const std::vector<Tensor>& samples, std::chrono::duration<double> budget,
                  const PlanOptions& options = {});

}  // namespace gltensor
