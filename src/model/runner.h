#pragma once

#include <list>
#include <memory>
#include <string>
#include <utility>

#include "model/segments.h"
#include "saved/plan_writer.h"

namespace gltensor::model {

/// A network, and the plans that it has needed lately. `Model` says what each of these does.
class Runner {
 public:
  Runner(Network network, const ModelOptions& options);
  /// Another for the same network, with one plan at a time.
  Runner(const Runner& other, Precision precision, LayerSet in_fp32);

  [[nodiscard]] const std::shared_ptr<const Network>& network() const { return network_; }
  [[nodiscard]] const LayerSet& in_fp32() const { return in_fp32_; }
  [[nodiscard]] const PlanOptions& options() const { return options_; }
  std::shared_ptr<Plan> plan_for(GLContext& context, const std::vector<Tensor>& inputs);
  std::vector<Tensor> run(GLContext& context, const std::vector<Tensor>& inputs);
  std::vector<PassInfo> profile(GLContext& context, const std::vector<Tensor>& inputs);
  [[nodiscard]] PlanReport explain(const Capabilities& device, const std::vector<Tensor>& inputs) const;
  void save(saved::PlanWriter&& plan, const std::filesystem::path& file, const std::vector<Tensor>& inputs) const;
  TuningReport tune(GLContext& context, const std::vector<Tensor>& inputs, std::chrono::duration<double> budget);

 private:
  /// What a plan is made for.
  struct Case {
    std::string key;
    std::vector<Tensor> arguments;  ///< A constant for each input that decides shapes.
  };

  [[nodiscard]] Case case_of(const std::vector<Tensor>& inputs) const;
  [[nodiscard]] bool suits_latest_plan(const GLContext& context, const std::vector<Tensor>& inputs) const;
  std::vector<Tensor> run_once(GLContext& context, const std::vector<Tensor>& inputs);
  std::shared_ptr<Plan> find_plan(GLContext& context, const std::vector<Tensor>& inputs);
  /// `context` may be null. Nothing if it takes several segments.
  [[nodiscard]] std::optional<Recorded> record(GLContext* context, const std::vector<Tensor>& inputs,
                                               std::vector<Tensor> arguments) const;

  std::optional<Recorded> recorded_;  // at load, until the first plan takes it
  std::shared_ptr<const Network> network_;
  PlanOptions options_;
  LayerSet in_fp32_;
  std::size_t max_plans_;
  std::list<std::pair<std::string, std::shared_ptr<Plan>>> plans_;  ///< The latest first. Null for what needs segments.
  Segments segments_{options_};
  bool has_new_plan_ = false;
  // What that plan was found for, if shapes alone decide. A frame like the last then needs no key.
  const void* latest_device_ = nullptr;
  std::vector<std::pair<Shape, DataType>> latest_;
};

/// The same inputs, such that work on them is done on the GPU even if they are constants. Lists of sizes stay as they
/// are.
std::vector<Tensor> for_gpu(GLContext& context, const Network& network, std::vector<Tensor> inputs);

}  // namespace gltensor::model

namespace gltensor {

/// So that the public header need not name this namespace, which a host's own `model` would clash with.
struct Model::Impl : model::Runner {
  using Runner::Runner;
};

}  // namespace gltensor
