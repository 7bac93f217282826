#include "runtime/schedule.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "graph/fusion.h"
#include "kernels/general.h"
#include "kernels/sharing.h"
#include "runtime/evaluate.h"
#include "runtime/layout_choice.h"
#include "runtime/memory_plan.h"

namespace gltensor::runtime {
namespace {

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
                                             .most_sources = std::min(capabilities_.max_inputs, 16)});
    for (const Stage& stage : stages_) methods_.push_back(method_of(stage));
    choose_all_layouts();
    number_values();
    // Kernels first: they are what may be refused, and they cost no memory.
    add_steps();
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

  kernels::Method method_of(const Stage& stage) {
    return kernels::choose_method(stage, variant_of(stage.signature), tuning_.options.precision == Precision::fp16,
                                  capabilities_, device_.traits());
  }

  /// The sources that a stage reads from textures.
  [[nodiscard]] std::vector<NodePtr> textures_of(std::size_t stage) const {
    std::vector<NodePtr> sources = stages_[stage].sources;
    if (const auto& block = methods_[stage].block) sources.erase(sources.begin() + block->source());
    return sources;
  }

  void choose_all_layouts() {
    for (std::size_t i = 0; i < request_.layouts.size(); ++i) {
      if (const auto& layout = request_.layouts[i]) layouts_[request_.outputs[i].get()] = *layout;
    }
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      const Node* output = stages_[i].output.get();
      // A block is of no use with a layout that the caller has fixed.
      if (const auto& atlas = methods_[i].output; atlas && !layouts_.emplace(output, *atlas).second) methods_[i] = {};
      if (output->as<graph::UserFilter>()) layouts_[output] = kernels::picture_layout(output->shape);
      for (const NodePtr& source : stages_[i].sources) {
        if (const Resident* resident = resident_of(*source)) layouts_[source.get()] = resident->layout;
      }
    }
    choose_layouts(stages_, methods_, capabilities_, layouts_);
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
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      for (const NodePtr& source : textures_of(i)) {
        if (numbers_.count(source.get()) != 0) continue;
        add_value(*source, source->wide);
        leaves_.push_back(source);
      }
      add_value(*stages_[i].output, stages_[i].wide);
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

  [[nodiscard]] kernels::Kernel kernel_of(const Stage& stage, const kernels::Method& method) const {
    kernels::Placement placement{{}, layouts_.at(stage.output.get()), method.block};
    for (const NodePtr& source : stage.sources) placement.sources.push_back(layouts_.at(source.get()));
    if (method.block) placement.sources[method.block->source()].lane_axis = method.block->lane_axis();
    return kernels::general_kernel(stage, placement, method.long_steps, device_.traits());
  }

  void add_steps() {
    std::vector<kernels::Kernel> kernels;
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      if (!stages_[i].output->as<graph::UserFilter>()) kernels.push_back(kernel_of(stages_[i], methods_[i]));
    }
    kernels::share_programs(kernels);
    auto kernel = kernels.begin();
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      const Stage& stage = stages_[i];
      const kernels::Layout& layout = layouts_.at(stage.output.get());
      const std::optional<kernels::WeightBlock>& block = methods_[i].block;
      Pass pass = stage.output->as<graph::UserFilter>()
                      ? Pass(stage, layout)
                      : Pass(device_, stage, layout, std::move(*kernel++),
                             block ? uploaded(device_, stage.sources[block->source()], *block) : nullptr);
      std::vector<std::size_t> sources;
      for (const NodePtr& source : textures_of(i)) sources.push_back(numbers_.at(source.get()));
      schedule_.steps.push_back({std::move(pass), std::move(sources), numbers_.at(stage.output.get())});
    }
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
  std::vector<kernels::Method> methods_;
  Layouts layouts_;
  std::unordered_map<const Node*, std::size_t> numbers_;
  std::vector<NodePtr> leaves_;
  Schedule schedule_;
};

}  // namespace

Schedule make_schedule(gl::Device& device, const Request& request) { return Scheduler(device, request).run(); }

}  // namespace gltensor::runtime
