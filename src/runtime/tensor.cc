#include <cstring>

#include "gl/public/access.h"
#include "gltensor/gl/lut.h"
#include "graph/fold.h"
#include "graph/record.h"
#include "runtime/access.h"
#include "runtime/evaluate.h"
#include "runtime/plan_graph.h"

namespace gltensor {
namespace {

using runtime::Access;

graph::ValuesPtr copy_values(const char* caller, const Shape& shape, HostSpan values) {
  if (values.size() != static_cast<std::size_t>(shape.elements())) {
    fail(ErrorCode::shape_mismatch, "{}: shape {} takes {} values, but {} were given", caller, shape, shape.elements(),
         values.size());
  }
  if (!values.data() && values.size() > 0) fail(ErrorCode::invalid_argument, "{}: the data is a null pointer", caller);
  return std::make_shared<graph::Values>(values);
}

Tensor leaf(GLContext& context, const char* name, const Shape& shape, DataType type, graph::Node::Primitive primitive) {
  auto node = std::make_shared<graph::Node>(name, shape, type, std::move(primitive));
  node->move_to(gl::Access::device(context));
  return Access::tensor(std::move(node));
}

/// A node that holds the tensor's values, to take the place of its own with no harm to references to its shape.
graph::NodePtr computed_node(const Tensor& tensor) {
  const graph::NodePtr values = Access::node(tensor.eval());
  const std::shared_ptr<graph::Node> node = values->with_inputs(values->inputs);
  node->lent_shape = Access::node(tensor)->lent_shape;
  return node;
}

}  // namespace

std::vector<graph::NodePtr> Access::nodes(const std::vector<Tensor>& tensors) {
  std::vector<graph::NodePtr> found;
  found.reserve(tensors.size());
  for (const Tensor& tensor : tensors) found.push_back(node(tensor));
  return found;
}

const std::shared_ptr<gl::Device>& Access::device(const GLContext& context) { return gl::Access::device(context); }

Tensor Tensor::from(GLContext& context, const Shape& shape, HostSpan values) {
  return leaf(context, "data", shape, values.type(), graph::Data{copy_values("Tensor::from", shape, values)});
}

Tensor Tensor::constant(const Shape& shape, HostSpan values) {
  return Access::tensor(graph::constant(shape, copy_values("Tensor::constant", shape, values)));
}

Tensor Tensor::input(GLContext& context, const Shape& shape, DataType type) {
  return leaf(context, "input", shape, type, graph::Placeholder{});
}

Tensor Tensor::from_texture(const GLTexture& texture) {
  const Shape shape{texture.height(), texture.width(), texture.channels()};
  const runtime::TexturePtr& source = gl::Access::texture(texture);
  return Access::tensor(runtime::resident_node(source, compiler::picture_layout(shape), source->storage().value_type));
}

Tensor Tensor::from_lut(const GLLut& table) {
  const runtime::TexturePtr& source = gl::Access::texture(table.texture());
  const compiler::Layout layout{.shape = {static_cast<std::int64_t>(table.num_elements())},
                                .lane_axis = 0,
                                .across = source->extent().width,
                                .down = source->extent().height};
  const graph::NodePtr node = runtime::resident_node(source, layout, table.type());
  runtime::resident_of(*node)->check_unchanged();
  return Access::tensor(node);
}

const Shape& Tensor::shape() const { return *Access::node(*this)->lent_shape; }
DataType Tensor::type() const { return Access::node(*this)->type; }

std::size_t Tensor::size_for(DataType read_as) const {
  if (read_as != type() && !(read_as == DataType::float32 && type() == DataType::float16)) {
    fail(ErrorCode::type_mismatch, "read: the tensor is {}, but was asked for as {}; cast it first", type(), read_as);
  }
  return shape().elements();
}

void Tensor::read_into(void* values, DataType read_as) const {
  if (shape().elements() == 0) return;
  const graph::NodePtr origin = graph::without_reshape(node_);
  std::optional<gl::Current> current;
  if (!origin->is_constant() && !origin->as<graph::Data>()) {
    current.emplace(*origin->device);
    node_ = computed_node(*this);
  }
  graph::ValuesPtr found = runtime::host_values(node_);
  if (found->type() != read_as) found = std::make_shared<graph::Values>(found->converted(read_as));
  std::memcpy(values, found->data(), found->bytes().size());
}

void Tensor::wait() const {
  const graph::NodePtr origin = graph::without_reshape(Access::node(*this));
  if (shape().elements() == 0 || graph::has_host_values(*origin)) return;
  const gl::Current current(*origin->device);
  if (!runtime::resident_of(*origin)) node_ = computed_node(*this);
  runtime::await_first_element(*runtime::resident_of(*graph::without_reshape(node_)));
}

std::vector<Tensor> eval(const std::vector<Tensor>& tensors, const PlanOptions& options) {
  const std::vector<graph::NodePtr> nodes = Access::nodes(tensors);
  gl::Device* device = runtime::common_device("eval", nodes);
  std::vector<Tensor> results;
  std::vector<graph::NodePtr> pending;
  for (const graph::NodePtr& node : nodes) {
    const graph::NodePtr constant = runtime::as_constant(node);
    results.push_back(constant ? Access::tensor(constant) : Tensor());
    // A texture of the user's is copied, so that the result no longer depends on it.
    if (!constant) pending.push_back(graph::without_reshape(node));
  }
  if (pending.empty()) return results;
  const gl::Current current(*device);
  const std::vector<graph::NodePtr> computed = runtime::evaluate_within_budget(*device, pending, options);
  auto next = computed.begin();
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!results[i]) results[i] = Access::tensor(graph::reshaped(*next++, nodes[i]->shape));
  }
  return results;
}

Tensor Tensor::eval(const PlanOptions& options) const { return gltensor::eval({*this}, options)[0]; }

void Tensor::write_to(GLTexture& texture, const PlanOptions& options) const {
  const graph::NodePtr& node = Access::node(*this);
  const runtime::TexturePtr& target = gl::Access::texture(texture);
  blame("write_to", [&] { runtime::check_destination(*node, *target); });
  const gl::Current current(target->device());
  runtime::evaluate(target->device(), {node}, {}, {options}, {target});
}

}  // namespace gltensor
