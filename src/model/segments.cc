#include "model/segments.h"

#include <algorithm>
#include <unordered_map>

#include "gltensor/runtime/elementwise.h"
#include "graph/fold.h"
#include "graph/parts.h"
#include "runtime/access.h"

namespace gltensor::model {
namespace {

using runtime::Access;

constexpr std::size_t kMostSegments = 128;

/// What a plan depends on, of one tensor. A large constant comes from the model or from a segment, and so recurs.
void describe(const Tensor& x, std::string& key, std::vector<Tensor>& kept) {
  constexpr std::int64_t kFewValues = 64;
  key += text("{} {}", x.type(), x.shape());
  if (!is_constant(x)) return;
  if (x.shape().elements() > kFewValues) {
    key += text("@{}", static_cast<const void*>(Access::node(kept.emplace_back(x)).get()));
  } else {
    const graph::ValuesPtr values = graph::fold(Access::node(x));
    key.append("=").append(values->data<char>(), values->bytes().size());
  }
}

Tensor on_host(const Tensor& x) {
  return is_constant(x) ? x : Access::tensor(graph::constant(x.shape(), runtime::host_values(Access::node(x))));
}

/// On the host, since the GPU would need a program for each count.
Tensor without_padding(const Item& output) {
  if (!output.rows) return output.tensor;
  graph::Box box = graph::Box::all_of(output.tensor.shape());
  box.size[output.rows->axis] = known_integer(output.rows->count);
  return Access::constant(Shape(box.size),
                          values_in(*runtime::host_values(Access::node(output.tensor)), output.tensor.shape(), box));
}

}  // namespace

class Segments::Run final : public Scope {
 public:
  Run(Segments& owner, GLContext& context, const Network& network)
      : owner_(owner),
        context_(context),
        folding_(network.limits.folding, "values that constant folding may compute") {}

  Items go_through(const Network& network, Items values, const LayerSet& in_fp32) {
    values.resize(network.values.size());
    for (std::size_t next = 0; next < network.layers.size();) {
      next = run_segment(network, next, values, in_fp32);
      if (next == network.layers.size()) break;
      const Layer& layer = network.layers[next];
      if (layer.controls) {
        blame(layer.label, [&] { take_control(network, next++, values, in_fp32); });
      } else {
        learn_for(layer, values);
      }
    }
    Items outputs;
    for (const ValueId id : network.output_values) outputs.push_back(value_of(network, id, values));
    return outputs;
  }

  Items call(const Network& network, Items inputs) override {
    return go_through(network, std::move(inputs), LayerSet(network.layers.size(), is_in_fp32_));
  }
  Tensor as_data(const Tensor& x) override {
    return is_constant(x) ? Tensor::from(context_, x.shape(), graph::fold(Access::node(x))->span()) : x;
  }
  [[nodiscard]] bool is_recording() const override { return false; }
  Allowance& folding() override { return folding_; }

 private:
  static Item value_of(const Network& network, ValueId id, const Items& values) {
    if (id == kOmitted) return {};
    return network.values[id].weight ? network.values[id].weight : values[id];
  }

  /// Reads the values and the counts that kept a layer from being recorded.
  static void learn_for(const Layer& layer, Items& values) {
    bool has_learnt = false;
    const auto read = [&](Tensor& x) {
      has_learnt |= !is_constant(x);
      x = on_host(x);
    };
    for (const auto& [id, use] : layer.inputs) {
      if (id == kOmitted) continue;
      if (values[id].rows) read(values[id].rows->count);
      if (use == Use::host_values && values[id].tensor) read(values[id].tensor);
    }
    if (!has_learnt) fail(ErrorCode::unsupported, "{}: it needs values that it has not declared", layer.label);
  }

  void take_control(const Network& network, std::size_t index, Items& values, const LayerSet& in_fp32) {
    const Layer& layer = network.layers[index];
    Items inputs;
    for (const auto& [id, use] : layer.inputs) {
      Item& input = inputs.emplace_back(value_of(network, id, values));
      if (use == Use::host_values && input.tensor) input.tensor = on_host(input.tensor);
    }
    const bool outer = std::exchange(is_in_fp32_, index < in_fp32.size() && in_fp32[index]);
    store_results(network, index, layer.lower(inputs, *this), values);
    is_in_fp32_ = outer;
  }

  /// Returns the layer that it has come to.
  std::size_t run_segment(const Network& network, std::size_t first, Items& values, const LayerSet& in_fp32) {
    std::string key = text("{} {} {} {}", static_cast<const void*>(Access::device(context_).get()),
                           static_cast<const void*>(&network), first, is_in_fp32_);
    std::vector<Tensor> given;
    std::vector<Tensor> constants;
    // Rows go together only if they have the very same count.
    std::unordered_map<const graph::Node*, std::size_t> counts;
    for (std::size_t id = 0; id < values.size(); ++id) {
      Item& value = values[id];
      if (!value) continue;
      key += text(";{} {} {}", id, value.sequence.has_value(), join(value.many_axes));
      if (value.rows)
        key += text("#{} {}", value.rows->axis,
                    counts.try_emplace(Access::node(value.rows->count).get(), id).first->second);
      value.for_each_tensor([&](const Tensor& x) { describe(given.emplace_back(x), key, constants); });
    }
    auto& known = owner_.segments_;
    const auto found = std::find_if(known.begin(), known.end(), [&](const auto& entry) { return entry.first == key; });
    if (found != known.end()) {
      known.splice(known.begin(), known, found);
    } else {
      if (known.size() == kMostSegments) known.pop_back();
      known.emplace_front(key, std::make_shared<Segment>(record(network, first, values, in_fp32)));
      known.front().second->constants = std::move(constants);
    }
    Segment& segment = *known.front().second;
    if (segment.plan) {
      std::vector<Tensor> inputs;
      for (const std::size_t position : segment.inputs) inputs.push_back(given[position]);
      for (Tensor& output : segment.plan->run(inputs)) given.push_back(std::move(output));
    }
    std::fill(values.begin(), values.end(), Item());
    auto source = segment.sources.begin();
    for (const auto& [id, recorded] : segment.results) {
      (values[id] = recorded).for_each_tensor([&](Tensor& x) {
        if (const std::optional<std::size_t>& position = *source++) x = given[*position];
      });
    }
    return segment.end;
  }

  Segment record(const Network& network, std::size_t first, Items values, const LayerSet& in_fp32) {
    std::unordered_map<graph::NodePtr, std::size_t> positions;
    std::unordered_map<graph::NodePtr, Tensor> counts;
    std::size_t given = 0;
    for (Item& value : values) {
      const graph::NodePtr count = value.rows ? Access::node(value.rows->count) : nullptr;
      value.forget_origin();
      value.for_each_tensor([&](Tensor& x) {
        if (!is_constant(x)) positions[Access::node(x = Tensor::input(context_, x.shape(), x.type()))] = given;
        ++given;
      });
      if (count) value.rows->count = counts.try_emplace(count, value.rows->count).first->second;
    }
    Recording recording(network, std::move(values), first, in_fp32);
    static_cast<void>(recording.advance_while_decided());

    Segment segment{recording.next()};
    std::vector<Tensor> outputs;
    for (ValueId id = 0; id < std::ssize(network.values); ++id) {
      if (network.values[id].weight || network.values[id].last_layer < segment.end || !recording.value(id)) continue;
      Item& result = segment.results.emplace_back(id, recording.value(id)).second;
      result.forget_origin();
      result.for_each_tensor([&](const Tensor& x) {
        std::optional<std::size_t>& source = segment.sources.emplace_back();
        if (is_constant(x)) return;
        const auto [entry, is_new] = positions.try_emplace(Access::node(x), given + outputs.size());
        // The compiler sees one plan at a time, and so not whether the next makes an index or a choice of it.
        if (is_new) outputs.push_back(keep_fp32(x));
        source = entry->second;
      });
    }
    if (outputs.empty()) return segment;
    std::vector<Tensor> placeholders;
    const auto inputs_of = [](const graph::Node& node) {
      return node.varies ? node.inputs : std::vector<graph::NodePtr>();
    };
    for (const graph::NodePtr& node : graph::sorted(Access::nodes(outputs), inputs_of)) {
      if (!node->as<graph::Placeholder>()) continue;
      placeholders.push_back(Access::tensor(node));
      segment.inputs.push_back(positions.at(node));
    }
    segment.plan = compile(placeholders, outputs, owner_.options_);
    return segment;
  }

  Segments& owner_;
  GLContext& context_;
  Allowance folding_;
  bool is_in_fp32_ = false;
};

std::vector<Tensor> Segments::run(GLContext& context, const Network& network, const LayerSet& in_fp32,
                                  const std::vector<Tensor>& inputs) {
  std::vector<Tensor> outputs;
  for (const Item& output : Run(*this, context, network).go_through(network, {inputs.begin(), inputs.end()}, in_fp32)) {
    check_output(network.outputs[outputs.size()], output);
    outputs.push_back(without_padding(output));
  }
  return outputs;
}

}  // namespace gltensor::model
