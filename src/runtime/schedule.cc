#include "runtime/schedule.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "graph/fusion.h"
#include "kernels/convolution.h"
#include "kernels/general.h"
#include "runtime/evaluate.h"
#include "runtime/layout_choice.h"
#include "runtime/memory_plan.h"

namespace gltensor::runtime {
namespace {

using graph::Convolution;
using graph::Node;
using graph::NodePtr;
using graph::Stage;

// Halving these saves nothing, and they are often boxes or matrices that need every bit.
constexpr std::int64_t kFewElements = 16;

class Scheduler {
 public:
  Scheduler(gl::Device& device, const Request& request)
      : device_(device), capabilities_(device.capabilities()), request_(request), tuning_(request.tuning) {}

  Schedule run() {
    stages_ = graph::fuse(request_.outputs, {.fuse = tuning_.options.fuse,
                                             .hoist = request_.repeated,
                                             .most_sources = std::min(capabilities_.max_inputs, 16),
                                             .is_tuned = [&](const Node& node) { return plan_convolution(node); }});
    choose_all_layouts();
    number_values();
    // Kernels first: they are what may be refused, and they cost no memory.
    for (const Stage& stage : stages_) add_step(stage);
    place_leaves();
    place_intermediates();
    return std::move(schedule_);
  }

 private:
  /// Asked for once, since another process may change the cache meanwhile.
  const kernels::Variant& variant_of(const std::string& signature) {
    if (signature.empty()) return kernels::kVariants[0];
    const kernels::Variant*& variant = variants_[signature];
    if (!variant)
      variant = tuning_.variant_of ? &tuning_.variant_of(signature)
                                   : &device_.service<Winners>().find(signature, tuning_.options.precision);
    return *variant;
  }

  bool plan_convolution(const Node& node) {
    // The weights must be on the host to be packed. Computing them first must not lead back here.
    const Node& weights = *node.inputs[Convolution::kWeights];
    if (weights.varies || (weights.convolves && !weights.is_constant())) return false;
    const auto plan = kernels::plan_convolution(node, capabilities_, device_.traits(), variant_of(node.signature));
    if (plan) convolutions_[&node] = *plan;
    return plan.has_value();
  }

  void choose_all_layouts() {
    for (std::size_t i = 0; i < request_.layouts.size(); ++i) {
      if (request_.layouts[i]) layouts_[request_.outputs[i].get()] = *request_.layouts[i];
    }
    for (const Stage& stage : stages_) {
      const Node* output = stage.output.get();
      if (stage.convolution) layouts_[output] = convolutions_.at(stage.convolution->node.get()).output;
      if (output->as<graph::UserFilter>()) layouts_[output] = kernels::picture_layout(output->shape);
      for (const NodePtr& source : stage.sources) {
        if (const Resident* resident = resident_of(*source)) layouts_[source.get()] = resident->layout;
      }
    }
    const auto planes_of = [&](const Stage& stage) {
      return kernels::general_planes(stage, capabilities_, device_.traits(), variant_of(stage.signature));
    };
    choose_layouts(stages_, capabilities_, planes_of, layouts_);
  }

  [[nodiscard]] bool as_half(const Node& node, bool wide) const {
    // A constant list is a bias or a scale, whose rounding error every pixel of a channel would share.
    const bool is_list =
        node.is_constant() && std::count(node.shape.begin(), node.shape.end(), 1) >= node.shape.rank() - 1;
    return tuning_.options.precision == Precision::fp16 && !wide && !is_list && node.shape.elements() > kFewElements;
  }

  void add_value(const Node& node, bool wide) {
    numbers_[&node] = schedule_.values.size();
    const auto storage = kernels::storage_for(node.shape, node.type, as_half(node, wide), capabilities_);
    schedule_.values.push_back({layouts_.at(&node), node.type, storage});
  }

  void number_values() {
    for (const Stage& stage : stages_) {
      for (const NodePtr& source : stage.sources) {
        if (numbers_.count(source.get()) != 0) continue;
        add_value(*source, source->wide);
        leaves_.push_back(source);
      }
      add_value(*stage.output, stage.wide);
    }
    std::unordered_set<const Node*> listed;
    for (const NodePtr& input : request_.inputs) {
      const auto found = numbers_.find(input.get());
      schedule_.inputs.push_back(found == numbers_.end() ? std::nullopt : std::optional(found->second));
      listed.insert(input.get());
    }
    for (const NodePtr& leaf : leaves_) {
      if (!leaf->as<graph::Placeholder>() || listed.count(leaf.get()) != 0) continue;
      fail(ErrorCode::unbound, "the result depends on a {} {} placeholder, which {}", leaf->shape, leaf->type,
           request_.repeated ? "is not among the plan's inputs" : "has values only in a plan; see compile()");
    }
    for (const NodePtr& output : request_.outputs) schedule_.outputs.push_back(numbers_.at(output.get()));
  }

  std::shared_ptr<const gl::Buffer> packed_weights(const Node& node, const kernels::ConvolutionPlan& plan) {
    const NodePtr& weights = node.inputs[Convolution::kWeights];
    const std::string key = key_of(device_) + "weights " + plan.packing_key();
    return weights->attachments.get<gl::Buffer>(key, [&] {
      const graph::HostData values = host_values(weights)->converted(DataType::float32);
      const std::vector<float> packed = kernels::pack_weights(plan, weights->shape, values.data<float>());
      return std::make_shared<gl::Buffer>(gl::Buffer::uniforms(device_, packed.size() * sizeof(float), packed.data()));
    });
  }

  Pass make_pass(const Stage& stage) {
    kernels::Placement placement{{}, layouts_.at(stage.output.get())};
    if (stage.output->as<graph::UserFilter>()) return {stage, placement.output};
    for (const NodePtr& source : stage.sources) placement.sources.push_back(layouts_.at(source.get()));
    if (!stage.convolution) {
      return {device_, stage, placement.output,
              kernels::general_kernel(stage, placement, device_.traits(), variant_of(stage.signature)), nullptr};
    }
    const Node& node = *stage.convolution->node;
    const kernels::ConvolutionPlan& plan = convolutions_.at(&node);
    return {device_, stage, placement.output, kernels::convolution_kernel(stage, placement, plan, device_.traits()),
            packed_weights(node, plan)};
  }

  void add_step(const Stage& stage) {
    std::vector<std::size_t> sources;
    for (const NodePtr& source : stage.sources) sources.push_back(numbers_.at(source.get()));
    schedule_.steps.push_back({make_pass(stage), std::move(sources), numbers_.at(stage.output.get())});
  }

  void place_leaves() {
    std::vector<NodePtr> hoisted;
    std::vector<std::optional<kernels::Layout>> layouts;
    for (const NodePtr& leaf : leaves_) {
      Schedule::Value& value = schedule_.values[numbers_.at(leaf.get())];
      if (const Resident* resident = resident_of(*leaf)) {
        value.texture = resident->texture;
        schedule_.borrowed.push_back(*resident);
      } else if (leaf->is_constant() || leaf->as<graph::Data>()) {
        value.texture = uploaded(device_, leaf, value.layout, as_half(*leaf, leaf->wide));
      } else if (!leaf->as<graph::Placeholder>()) {
        hoisted.push_back(leaf);
        layouts.emplace_back(value.layout);
      }
    }
    if (hoisted.empty()) return;
    const std::vector<NodePtr> results = evaluate(device_, hoisted, layouts, tuning_);
    for (std::size_t i = 0; i < hoisted.size(); ++i) {
      schedule_.values[numbers_.at(hoisted[i].get())].texture = resident_of(*results[i])->texture;
    }
  }

  /// The lifetime of each pass's result, in order.
  [[nodiscard]] std::vector<Lifetime> find_lifetimes() const {
    std::unordered_map<std::size_t, std::size_t> written_by;
    std::vector<Lifetime> lifetimes;
    for (const Schedule::Step& step : schedule_.steps) {
      const std::size_t pass = written_by[step.output] = lifetimes.size();
      const bool exact = stages_[pass].output->as<graph::UserFilter>();
      for (const std::size_t source : step.sources) {
        const auto found = written_by.find(source);
        if (found == written_by.end()) continue;
        lifetimes[found->second].last_pass = pass;
        lifetimes[found->second].exact |= exact;
      }
      const Schedule::Value& value = schedule_.values[step.output];
      lifetimes.push_back({value.storage, value.layout.extent(), pass, pass, exact});
    }
    for (const std::size_t output : schedule_.outputs) {
      Lifetime& lifetime = lifetimes[written_by.at(output)];
      lifetime.last_pass = lifetimes.size();
      lifetime.exact = true;
      // It may land in a texture of the caller's, whose storage is not known yet.
      lifetime.alone = !request_.repeated || kernels::is_picture(schedule_.values[output].layout.shape, capabilities_);
    }
    return lifetimes;
  }

  void place_intermediates() {
    const MemoryPlan plan = plan_memory(find_lifetimes());
    std::vector<std::vector<std::size_t>> users(plan.textures.size());
    for (std::size_t pass = 0; pass < schedule_.steps.size(); ++pass) {
      users[plan.texture_of[pass]].push_back(schedule_.steps[pass].output);
    }
    std::unordered_map<std::size_t, std::size_t> output_numbers;
    for (const std::size_t output : schedule_.outputs) output_numbers.emplace(output, output_numbers.size());
    schedule_.lodgers.resize(schedule_.outputs.size());
    for (std::size_t i = 0; i < users.size(); ++i) {
      if (const auto output = output_numbers.find(users[i].back()); output != output_numbers.end()) {
        schedule_.lodgers[output->second].assign(users[i].begin(), users[i].end() - 1);
        continue;
      }
      const TexturePtr texture =
          device_.service<TexturePool>().lease(plan.textures[i].storage, plan.textures[i].extent);
      for (const std::size_t value : users[i]) schedule_.values[value].texture = texture;
    }
  }

  gl::Device& device_;
  const Capabilities& capabilities_;
  const Request& request_;
  const Tuning& tuning_;
  std::vector<Stage> stages_;
  std::unordered_map<std::string, const kernels::Variant*> variants_;
  std::unordered_map<const Node*, kernels::ConvolutionPlan> convolutions_;
  Layouts layouts_;
  std::unordered_map<const Node*, std::size_t> numbers_;
  std::vector<NodePtr> leaves_;
  Schedule schedule_;
};

}  // namespace

Schedule make_schedule(gl::Device& device, const Request& request) { return Scheduler(device, request).run(); }

}  // namespace gltensor::runtime
