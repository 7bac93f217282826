#pragma once

#include "cli/inputs.h"
#include "cli/progress.h"
#include "onnx/runner.h"

namespace gltensor::cli {

/// A job's model and inputs, loaded.
struct LoadedJob {
  LoadedJob(GLContext& context, const Job& job, Missing missing = Missing::refuse);

  onnx::Runner runner;
  Inputs inputs;
};

/// Runs a model, and shows each pass to whoever watches.
std::vector<Tensor> run_watched(GLContext& context, onnx::Runner& runner, const std::vector<Tensor>& inputs,
                                Progress& progress);

}  // namespace gltensor::cli
