#pragma once

#include <optional>

#include "cli/commands.h"
#include "cli/progress.h"

namespace gltensor::cli {

/// By its contents. False for what cannot be read, so that the model's reader says why.
bool is_saved_plan(const std::filesystem::path& file);

/// A job's model or saved plan, in a context that outlives it.
class Runnable {
 public:
  Runnable(GLContext& context, const Job& job);

  [[nodiscard]] const std::vector<TensorInfo>& inputs() const { return model_ ? model_->inputs() : saved_->inputs(); }
  [[nodiscard]] const std::vector<TensorInfo>& outputs() const {
    return model_ ? model_->outputs() : saved_->outputs();
  }
  /// Null for a model whose shapes depend on its data.
  [[nodiscard]] std::shared_ptr<Plan> plan(const std::vector<Tensor>& inputs) {
    return model_ ? model_->plan(context_, inputs) : saved_;
  }
  std::vector<Tensor> run(const std::vector<Tensor>& inputs) {
    return model_ ? model_->run(context_, inputs) : saved_->run(inputs);
  }
  /// The same, with each pass shown to whoever watches.
  std::vector<Tensor> run_watched(const std::vector<Tensor>& inputs, Progress& progress);

 private:
  GLContext& context_;
  std::optional<Model> model_;
  std::shared_ptr<Plan> saved_;
};

}  // namespace gltensor::cli
