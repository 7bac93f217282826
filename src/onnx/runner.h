#pragma once

#include <list>
#include <string>

#include "gltensor/runtime/plan.h"
#include "onnx/program.h"

namespace gltensor::onnx {

/// A program, and the plans that it has needed lately.
class Runner {
 public:
  Runner(Program program, const ModelOptions& options);

  [[nodiscard]] const Program& program() const { return program_; }
  /// The plan for inputs like these, valid until the next call. It takes them all, and ignores those that decide
  /// shapes. Null if shapes depend on so much data that no plan could be used twice.
  Plan* plan_for(GLContext& context, const std::vector<Tensor>& inputs);
  std::vector<Tensor> run(GLContext& context, const std::vector<Tensor>& inputs);
  TuningReport tune(GLContext& context, const std::vector<Tensor>& inputs, std::chrono::duration<double> budget);

 private:
  /// What a plan is made for.
  struct Case {
    std::string key;
    std::vector<Tensor> arguments;  ///< A constant for each input that decides shapes.
  };
  struct Graph {
    std::vector<Tensor> placeholders;
    std::vector<Tensor> outputs;
  };

  [[nodiscard]] std::optional<Case> case_of(GLContext& context, const std::vector<Tensor>& inputs) const;
  [[nodiscard]] Graph record(GLContext& context, const std::vector<Tensor>& inputs,
                             std::vector<Tensor> arguments) const;

  Program program_;
  PlanOptions options_;
  std::size_t max_plans_;
  std::list<std::pair<std::string, Plan>> plans_;  ///< The latest first.
};

/// The same inputs, such that work on them is done on the GPU even if they are constants. Lists of sizes stay as they
/// are.
std::vector<Tensor> for_gpu(GLContext& context, const Program& program, std::vector<Tensor> inputs);

}  // namespace gltensor::onnx
