#include "model/segment_walk.h"

#include <algorithm>
#include <unordered_map>

#include "gltensor/runtime/elementwise.h"
#include "graph/fold.h"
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
  if (varies(x)) throw Undecided();  // NOLINT(hicpp-exception-baseclass)
  return is_constant(x) ? x : Access::tensor(graph::constant(x.shape(), runtime::host_values(Access::node(x))));
}

Item value_of(const Network& network, ValueId id, const Items& values) {
  if (id == kOmitted) return {};
  return network.values[id].weight ? network.values[id].weight : values[id];
}

/// Reads the values and the counts that kept a layer from being recorded.
void learn_for(const Layer& layer, Items& values) {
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
  if (!has_learnt) fail(ErrorCode::unsupported, "it needs values that it has not declared");
}

}  // namespace

SegmentWalk::SegmentWalk(SegmentCache& cache, const Network& network, std::shared_ptr<gl::Device> device)
    : cache_(cache),
      device_(std::move(device)),
      folding_(network.limits.folding, "values that constant folding may compute") {}

Items SegmentWalk::go_through(const Network& network, Items values, const LayerSet& in_fp32) {
  values.resize(network.values.size());
  for (std::size_t next = 0; next < network.layers.size();) {
    next = run_segment(network, next, values, in_fp32);
    if (next == network.layers.size()) break;
    const Layer& layer = network.layers[next];
    try {
      blame(layer.label,
            [&] { layer.controls ? take_control(network, next++, values, in_fp32) : learn_for(layer, values); });
    } catch (const Undecided&) {
      fail(ErrorCode::unsupported, "{}: data decides a shape here, and a saved plan has all its shapes beforehand",
           layer.label);
    }
  }
  Items outputs;
  for (const ValueId id : network.output_values) outputs.push_back(value_of(network, id, values));
  return outputs;
}

Items SegmentWalk::call(const Network& network, Items inputs) {
  return go_through(network, std::move(inputs), LayerSet(network.layers.size(), is_in_fp32_));
}

void SegmentWalk::take_control(const Network& network, std::size_t index, Items& values, const LayerSet& in_fp32) {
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

std::size_t SegmentWalk::run_segment(const Network& network, std::size_t first, Items& values,
                                     const LayerSet& in_fp32) {
  std::string key = text("{} {} {} {}", static_cast<const void*>(device_.get()), static_cast<const void*>(&network),
                         first, is_in_fp32_);
  std::vector<Tensor> given;
  std::vector<Tensor> constants;
  // Rows go together only if they have the very same count.
  std::unordered_map<const graph::Node*, std::size_t> counts;
  for (std::size_t id = 0; id < values.size(); ++id) {
    Item& value = values[id];
    if (!value) continue;
    key += text(";{} {} {}", id, value.sequence.has_value(), join(value.many_axes));
    if (value.rows)
      key +=
          text("#{} {}", value.rows->axis, counts.try_emplace(Access::node(value.rows->count).get(), id).first->second);
    value.for_each_tensor([&](const Tensor& x) { describe(given.emplace_back(x), key, constants); });
  }
  const auto found = std::find_if(cache_.begin(), cache_.end(), [&](const auto& entry) { return entry.first == key; });
  if (found != cache_.end()) {
    cache_.splice(cache_.begin(), cache_, found);
  } else {
    if (cache_.size() == kMostSegments) cache_.pop_back();
    cache_.emplace_front(key, std::make_shared<Segment>(record(network, first, values, in_fp32)));
    cache_.front().second->constants = std::move(constants);
  }
  Segment& segment = *cache_.front().second;
  if (segment.run) {
    std::vector<Tensor> inputs;
    for (const std::size_t position : segment.inputs) inputs.push_back(given[position]);
    for (Tensor& output : segment.run(inputs)) given.push_back(std::move(output));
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

Segment SegmentWalk::record(const Network& network, std::size_t first, Items values, const LayerSet& in_fp32) {
  std::unordered_map<graph::NodePtr, std::size_t> positions;
  std::unordered_map<graph::NodePtr, Tensor> counts;
  std::size_t given = 0;
  for (Item& value : values) {
    const graph::NodePtr count = value.rows ? Access::node(value.rows->count) : nullptr;
    value.forget_origin();
    value.for_each_tensor([&](Tensor& x) {
      if (!is_constant(x)) positions[Access::node(x = Access::placeholder(x.shape(), x.type(), device_))] = given;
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
  const std::vector<Tensor> placeholders = placeholders_under(outputs);
  for (const Tensor& placeholder : placeholders) segment.inputs.push_back(positions.at(Access::node(placeholder)));
  segment.run = compile(placeholders, outputs);
  return segment;
}

}  // namespace gltensor::model
