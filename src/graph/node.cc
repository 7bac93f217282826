#include "graph/node.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "core/format.h"

namespace gltensor::graph {

std::shared_ptr<const void> Attachments::find_any(const std::string& key) const {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(entries_.begin(), entries_.end(), [&](const auto& e) { return e.first == key; });
  return found == entries_.end() ? nullptr : found->second;
}

void Attachments::keep(const std::string& key, std::shared_ptr<const void> value) const {
  constexpr std::size_t kMostEntries = 8;
  std::shared_ptr<const void> oldest;  // freed after the lock is
  const std::lock_guard lock(mutex_);
  entries_.emplace_back(key, std::move(value));
  if (entries_.size() <= kMostEntries) return;
  oldest = std::move(entries_.front().second);
  entries_.erase(entries_.begin());
}

void Attachments::drop(std::string_view key_prefix) const {
  decltype(entries_) dropped;  // freed after the lock is
  const std::lock_guard lock(mutex_);
  for (auto& entry : std::exchange(entries_, {}))
    (entry.first.starts_with(key_prefix) ? dropped : entries_).push_back(std::move(entry));
}

void IndexBounds::check(const HostData& values) const {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::int64_t size = sizes[i % sizes.size()];
    if (const Scalar index = values.get(i); index < -size || index >= size) {
      fail(ErrorCode::invalid_argument, "index {} is outside an axis of size {}", index, size);
    }
  }
}

Node::Node(std::string_view name, const Shape& shape, DataType type, Primitive primitive, std::vector<NodePtr> inputs)
    : name(name),
      shape(shape),
      type(type),
      primitive(std::move(primitive)),
      inputs(std::move(inputs)),
      varies(as<Placeholder>()) {
  for (const NodePtr& input : this->inputs) {
    if (context && input->context && context != input->context) {
      fail(ErrorCode::wrong_context, "{}: the tensors belong to different contexts", name);
    }
    if (input->context) context = input->context;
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
