#pragma once

#include "cli/inputs.h"
#include "cli/progress.h"

namespace gltensor::cli {

/// Its warnings go to standard error. Call it before any thread starts.
GLContext open_context(const Engine& engine);
/// The same values as constants. A plan uploads those only once, where it would fit a photo again in each run.
std::vector<Tensor> on_host(std::vector<Tensor> tensors);

/// Checks the options of a subcommand that shows results, and returns the labels that they name.
std::vector<std::string> prepare_to_show(const Job& job, const ShowOptions& show);

/// A job's model and inputs, loaded.
struct LoadedJob {
  LoadedJob(GLContext& context, const Job& job, Missing missing = Missing::refuse);

  Model model;
  Inputs inputs;
};

}  // namespace gltensor::cli
