#include "model/runner.h"

#include <algorithm>

#include "graph/fold.h"
#include "graph/record.h"
#include "model/precision_file.h"
#include "model/saving.h"
#include "runtime/access.h"

namespace gltensor::model {
namespace {

// An input with more is data, whose work must stay on the GPU, and not a list of sizes.
constexpr std::int64_t kMostDecidingValues = std::int64_t{2} * Shape::kMaxRank;

PlanOptions options_for(const Network& network, Precision precision, PlanOptions others) {
  others.precision = network.info.is_quantized ? Precision::fp32 : precision;
  return others;
}

[[noreturn]] void refuse_without_plan(const char* caller) {
  fail(ErrorCode::unsupported, "{0}: this model's shapes depend on its data, so it has no plan to {0}", caller);
}

}  // namespace

std::vector<Tensor> for_gpu(GLContext& context, const Network& network, std::vector<Tensor> inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const graph::NodePtr node = runtime::Access::node(inputs[i]);
    if (!node->is_constant() || (network.inputs[i].decides_shapes && node->shape.elements() <= kMostDecidingValues))
      continue;
    const auto copy = graph::copy_of(node);
    copy->move_to(runtime::Access::device(context));
    inputs[i] = runtime::Access::tensor(copy);
  }
  return inputs;
}

Runner::Runner(Network network, const ModelOptions& options)
    : recorded_(std::exchange(network.recorded, std::nullopt)),
      network_(std::make_shared<Network>(std::move(network))),
      options_(options_for(*network_, options.precision_file.empty() ? options.precision : Precision::fp16,
                           {.arithmetic = options.arithmetic, .max_bytes = options.max_bytes})),
      in_fp32_(options.precision_file.empty() ? LayerSet() : load_precision_file(options.precision_file, *network_)),
      max_plans_(options.max_plans) {
  if (max_plans_ == 0) fail(ErrorCode::invalid_argument, "max_plans is 0; it must be at least 1");
  // Its layers are marked as having no precision of their own.
  if (!in_fp32_.empty()) recorded_.reset();
}

Runner::Runner(const Runner& other, Precision precision, LayerSet in_fp32)
    : network_(other.network_),
      options_(options_for(*network_, precision, other.options_)),
      in_fp32_(std::move(in_fp32)),
      max_plans_(1) {}

Runner::Case Runner::case_of(const std::vector<Tensor>& inputs) const {
  check_inputs(*network_, inputs);
  std::string key;
  std::vector<Tensor> arguments(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    key += to_string(inputs[i].shape());
    if (!network_->inputs[i].decides_shapes || inputs[i].shape().elements() > kMostDecidingValues) continue;
    const graph::ValuesPtr values = runtime::host_values(runtime::Access::node(inputs[i]));
    key += values->bytes();
    arguments[i] = runtime::Access::tensor(graph::constant(inputs[i].shape(), values));
  }
  return Case{std::move(key), std::move(arguments)};
}

std::optional<Recorded> Runner::record(GLContext* context, const std::vector<Tensor>& inputs,
                                       std::vector<Tensor> arguments) const {
  std::vector<Tensor> placeholders;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    placeholders.push_back(context ? Tensor::input(*context, inputs[i].shape(), inputs[i].type())
                                   : runtime::Access::placeholder(inputs[i].shape(), inputs[i].type()));
  }
  return record_whole(*network_, std::move(placeholders), std::move(arguments), in_fp32_);
}

std::shared_ptr<Plan> Runner::plan_for(GLContext& context, const std::vector<Tensor>& inputs) {
  if (suits_latest_plan(context, inputs)) return plans_.front().second;
  latest_.clear();
  std::shared_ptr<Plan> plan = find_plan(context, inputs);
  const auto decides_shapes = [](const TensorInfo& input) { return input.decides_shapes; };
  if (!plan || std::any_of(network_->inputs.begin(), network_->inputs.end(), decides_shapes)) return plan;
  latest_device_ = runtime::Access::device(context).get();
  for (const Tensor& input : inputs) latest_.emplace_back(input.shape(), input.type());
  return plan;
}

bool Runner::suits_latest_plan(const GLContext& context, const std::vector<Tensor>& inputs) const {
  const auto is_alike = [](const std::pair<Shape, DataType>& known, const Tensor& input) {
    return input && known.first == input.shape() && known.second == input.type();
  };
  return !plans_.empty() && !latest_.empty() && latest_device_ == runtime::Access::device(context).get() &&
         std::equal(latest_.begin(), latest_.end(), inputs.begin(), inputs.end(), is_alike);
}

std::shared_ptr<Plan> Runner::find_plan(GLContext& context, const std::vector<Tensor>& inputs) {
  const Case wanted = case_of(inputs);
  // A plan keeps its device alive, so no other can have that address meanwhile.
  const std::string key = text("{} {}", static_cast<const void*>(runtime::Access::device(context).get()), wanted.key);
  const auto known = std::find_if(plans_.begin(), plans_.end(), [&](const auto& entry) { return entry.first == key; });
  if (known != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, known);
    return plans_.front().second;
  }
  const std::optional<Recorded> graph =
      recorded_ ? std::exchange(recorded_, std::nullopt) : record(&context, inputs, wanted.arguments);
  has_new_plan_ = true;
  // Before compiling, so that the new plan can have the old one's memory.
  if (plans_.size() == max_plans_) plans_.pop_back();
  if (!graph || graph->outputs.size() > network_->outputs.size()) return plans_.emplace_front(key, nullptr).second;
  try {
    return plans_
        .emplace_front(key, std::make_shared<Plan>(
                                runtime::Access::compile(context, graph->placeholders, graph->outputs, options_)))
        .second;
  } catch (const Error& error) {
    // The caller has no other way to make room for something smaller.
    if (error.code() == ErrorCode::out_of_memory) plans_.clear();
    throw;
  }
}

std::vector<Tensor> Runner::run_once(GLContext& context, const std::vector<Tensor>& inputs) {
  if (const std::shared_ptr<Plan> plan = plan_for(context, inputs)) return plan->run(inputs);
  std::vector<Tensor> arguments = case_of(inputs).arguments;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const graph::NodePtr& node = runtime::Access::node(inputs[i]);
    if (arguments[i]) continue;
    arguments[i] = node->is_constant() ? Tensor::from(context, node->shape, graph::fold(node)->span()) : inputs[i];
  }
  return segments_.run(context, *network_, in_fp32_, arguments);
}

std::vector<Tensor> Runner::run(GLContext& context, const std::vector<Tensor>& inputs) {
  std::vector<Tensor> outputs = run_once(context, inputs);
  if (!std::exchange(has_new_plan_, false)) return outputs;
  // So that the second frame finds the programs and textures that take its state from the GPU.
  if (const auto next = runtime::with_state_fed_back(network_->inputs, inputs, outputs))
    static_cast<void>(run_once(context, *next));
  return outputs;
}

std::vector<PassInfo> Runner::profile(GLContext& context, const std::vector<Tensor>& inputs) {
  const std::shared_ptr<Plan> plan = plan_for(context, inputs);
  if (!plan) refuse_without_plan("profile");
  return plan->profile(inputs);
}

PlanReport Runner::explain(const Capabilities& device, const std::vector<Tensor>& inputs) const {
  const std::optional<Recorded> graph = record(nullptr, inputs, case_of(inputs).arguments);
  if (!graph) refuse_without_plan("explain");
  return gltensor::explain(graph->placeholders, graph->outputs, device, options_);
}

void Runner::save(saved::PlanWriter&& plan, const std::filesystem::path& file,
                  const std::vector<Tensor>& inputs) const {
  save_network(plan, file, *network_, in_fp32_, inputs, case_of(inputs).arguments);
}

TuningReport Runner::tune(GLContext& context, const std::vector<Tensor>& inputs, std::chrono::duration<double> budget) {
  const std::optional<Recorded> graph = record(&context, inputs, case_of(inputs).arguments);
  if (!graph) refuse_without_plan("tune");
  plans_.clear();
  segments_ = Segments(options_);
  return gltensor::tune(graph->placeholders, graph->outputs, inputs, budget, options_);
}

}  // namespace gltensor::model
