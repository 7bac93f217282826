#include "runtime/plan_graph.h"

#include <unordered_map>

#include "graph/fold.h"
#include "runtime/access.h"

namespace gltensor::runtime {

using graph::NodePtr;

PlanGraph::PlanGraph(const std::vector<Tensor>& inputs, const std::vector<Tensor>& results,
                     const Capabilities& capabilities)
    : graph{.inputs = Access::nodes(inputs), .repeated = true} {
  std::unordered_map<const graph::Node*, std::size_t> numbers;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!graph.inputs[i]->as<graph::Placeholder>()) {
      fail(ErrorCode::invalid_argument, "compile: input {} is not a placeholder; make it with Tensor::input", i);
    }
    if (!numbers.emplace(graph.inputs[i].get(), i).second)
      fail(ErrorCode::invalid_argument, "compile: input {} is listed twice", i);
    segment.inputs.push_back({graph.inputs[i]->shape, graph.inputs[i]->type});
  }
  const std::vector<NodePtr> wanted = Access::nodes(results);
  for (const NodePtr& output : wanted) {
    segment.outputs.push_back({{output->shape, output->type}, constant_values(output), graph.outputs.size()});
    if (segment.outputs.back().constant) continue;
    // A last reshape needs no pass, unless the result has to be a picture so that it can go into a texture.
    graph.outputs.push_back(compiler::is_picture(output->shape, capabilities) ? output : without_reshape(output));
  }
  const auto inputs_of = [](const graph::Node& node) { return node.varies ? node.inputs : std::vector<NodePtr>(); };
  for (const NodePtr& node : sorted(wanted, inputs_of)) {
    const auto* map = node->as<graph::Map>();
    if (!map || !map->index_bounds) continue;
    if (const auto input = numbers.find(map->index_bounds->indices); input != numbers.end())
      segment.indices.push_back({input->second, map->index_bounds->sizes});
  }
}

compiler::Segment compile_segment(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
                                  const Target& target, const compiler::Tuning& tuning) {
  PlanGraph wanted(inputs, outputs, target.capabilities);
  if (wanted.graph.outputs.empty()) return std::move(wanted.segment);
  auto compiled = compile_within_budget(wanted.graph, target, tuning);
  if (auto* tiling = std::get_if<compiler::Tiling>(&compiled)) wanted.segment.tiling = std::move(*tiling);
  if (auto* whole = std::get_if<compiler::Blueprint>(&compiled)) wanted.segment.whole = std::move(*whole);
  return std::move(wanted.segment);
}

compiler::PlanContents contents_of(compiler::Segment segment, const PlanOptions& options) {
  compiler::PlanContents contents{.options = options};
  for (const compiler::Port& port : segment.inputs) contents.inputs.push_back(fixed_to({}, port.shape, port.type));
  for (const auto& output : segment.outputs)
    contents.outputs.push_back(fixed_to({}, output.port.shape, output.port.type));
  contents.segments.push_back(std::move(segment));
  return contents;
}

TensorInfo fixed_to(TensorInfo info, const Shape& shape, DataType type) {
  info.type = type;
  info.dimensions.emplace();
  for (const std::int64_t size : shape) info.dimensions->push_back({size});
  return info;
}

graph::ValuesPtr constant_values(const NodePtr& node) {
  if (node->shape.elements() == 0) return std::make_shared<graph::Values>(node->type, 0);
  return node->is_constant() ? graph::fold(node) : nullptr;
}

void check_limits(const char* caller, const Capabilities& device) {
  const Capabilities least;
  const auto require = [&](const char* name, int value, int lowest, int highest) {
    if (value >= lowest && value <= highest) return;
    fail(ErrorCode::invalid_argument, "{}: {} is {}; an ES 3.0 device has from {} to {}", caller, name, value, lowest,
         highest);
  };
  constexpr int kHighest = 1 << 20;
  require("max_texture_size", device.max_texture_size, least.max_texture_size, kHighest);
  require("max_array_layers", device.max_array_layers, least.max_array_layers, kHighest);
  require("max_inputs", device.max_inputs, least.max_inputs, kHighest);
  require("max_outputs", device.max_outputs, least.max_outputs, kHighest);
  require("max_uniform_block_size", device.max_uniform_block_size, least.max_uniform_block_size, INT32_MAX);
  require("uniform_offset_alignment", device.uniform_offset_alignment, 1, least.uniform_offset_alignment);
}

}  // namespace gltensor::runtime
