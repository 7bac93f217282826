#include "graph/node.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "core/format.h"

namespace gltensor::graph {

Shape shape_of_words(const Shape& shape) {
  Sizes sizes = shape.rank() == 0 ? Sizes{1} : sizes_of(shape);
  sizes.back() *= 2;
  return blame("an int64 tensor, in two words", [&] { return Shape(sizes); });
}

void check_indices(const HostData& indices, const Sizes& sizes) {
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const std::int64_t size = sizes[i % sizes.size()];
    if (const Scalar index = indices.get(i); index < -size || index >= size) {
      fail(ErrorCode::invalid_argument, "index {} is outside an axis of size {}", index, size);
    }
  }
}

Node::Node(const runtime::Evaluator* evaluator, std::string_view name, const Shape& shape, DataType type,
           Primitive primitive, std::vector<NodePtr> inputs)
    : evaluator(evaluator),
      name(name),
      shape(shape),
      type(type),
      primitive(std::move(primitive)),
      inputs(std::move(inputs)),
      is_gpu_work(as<Placeholder>()),
      varies(as<Placeholder>()) {
  for (const NodePtr& input : this->inputs) {
    if (device && input->device && device != input->device) {
      fail(ErrorCode::wrong_context, "{}: the tensors belong to different contexts", name);
    }
    if (input->device) device = input->device;
    is_gpu_work = is_gpu_work || input->is_gpu_work;
    varies = varies || input->varies;
  }
}

Node::~Node() {
  // Takes over the inputs of each node that is about to go, so that a long chain does not unwind on the stack.
  while (!inputs.empty()) {
    const NodePtr input = std::move(inputs.back());
    inputs.pop_back();
    if (input.use_count() != 1) continue;
    // Dropping a copy orders this after what other threads did with the node, which reading the count does not.
    NodePtr(input).reset();
    for (NodePtr& next : std::exchange(const_cast<Node&>(*input).inputs, {})) inputs.push_back(std::move(next));
  }
}

std::optional<int> Node::number_of(const NodePtr& input) const {
  const auto found = std::find(inputs.begin(), inputs.end(), input);
  return found == inputs.end() ? std::nullopt : std::optional(static_cast<int>(found - inputs.begin()));
}

std::shared_ptr<Node> Node::with_inputs(std::vector<NodePtr> others) const {
  auto copy = std::make_shared<Node>(evaluator, name, shape, type, primitive, std::move(others));
  copy->meaning = meaning;
  copy->stand_in_for(*this);
  copy->fits_halves = fits_halves;
  copy->keeps_fp32 = keeps_fp32;
  copy->signature = signature;
  return copy;
}

void Node::move_to(std::shared_ptr<gl::Device> owner) {
  device = std::move(owner);
  is_gpu_work = true;
}

void Node::stand_in_for(const Node& original) {
  device = original.device;
  is_gpu_work = original.is_gpu_work;
  varies = original.varies;
  layer = original.layer;
}

NodePtr constant(const Shape& shape, ValuesPtr values) {
  const DataType type = values->type();
  return std::make_shared<Node>(nullptr, "constant", shape, type, Data{std::move(values)});
}

std::shared_ptr<Node> data_on(std::shared_ptr<gl::Device> device, const Shape& shape, DataType type, Data data) {
  auto node = std::make_shared<Node>(nullptr, "data", shape, type, std::move(data));
  node->move_to(std::move(device));
  return node;
}

const NodePtr& without_reshape(const NodePtr& node) { return node->is(Map::Form::reshape) ? node->inputs[0] : node; }

std::vector<NodePtr> sorted(const std::vector<NodePtr>& roots,
                            const std::function<std::vector<NodePtr>(const Node&)>& inputs_of) {
  struct Visit {
    NodePtr node;
    std::vector<NodePtr> inputs;
    std::size_t next = 0;
  };
  std::vector<NodePtr> order;
  std::unordered_set<const Node*> seen;
  std::vector<Visit> path{{nullptr, roots}};
  while (!path.empty()) {
    if (Visit& visit = path.back(); visit.next == visit.inputs.size()) {
      if (visit.node) order.push_back(std::move(visit.node));
      path.pop_back();
    } else if (const NodePtr input = visit.inputs[visit.next++]; seen.insert(input.get()).second) {
      path.push_back({input, inputs_of(*input)});
    }
  }
  return order;
}

}  // namespace gltensor::graph
