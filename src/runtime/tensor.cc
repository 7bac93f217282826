#include <cstring>

#include "gl/public/access.h"
#include "gltensor/gl/lut.h"
#include "graph/fold.h"
#include "graph/record.h"
#include "runtime/access.h"
#include "runtime/evaluator.h"
#include "runtime/resident.h"

namespace gltensor {
namespace {

using runtime::Access;

HostSpan checked(const char* caller, const Shape& shape, HostSpan values) {
  if (values.size() != static_cast<std::size_t>(shape.elements())) {
    fail(ErrorCode::shape_mismatch, "{}: shape {} takes {} values, but {} were given", caller, shape, shape.elements(),
         values.size());
  }
  if (!values.data() && values.size() > 0) fail(ErrorCode::invalid_argument, "{}: the data is a null pointer", caller);
  return values;
}

graph::ValuesPtr copy_values(const char* caller, const Shape& shape, HostSpan values) {
  return std::make_shared<graph::Values>(checked(caller, shape, values));
}

/// A node that holds the tensor's values, to take the place of its own with no harm to references to its shape.
graph::NodePtr computed_node(const Tensor& tensor) {
  const graph::NodePtr& origin = graph::without_reshape(Access::node(tensor));
  const graph::NodePtr values = graph::reshaped(origin->evaluator->compute(origin), tensor.shape());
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

gl::Device* runtime::common_device(const char* caller, const std::vector<graph::NodePtr>& nodes, gl::Device* device) {
  for (const graph::NodePtr& node : nodes) {
    gl::Device* own = node->device.get();
    if (own && device && own != device)
      fail(ErrorCode::wrong_context, "{}: the tensors belong to different contexts", caller);
    if (own) device = own;
  }
  return device;
}

graph::ValuesPtr runtime::values_on_host(const graph::NodePtr& node) {
  const graph::NodePtr& origin = without_reshape(node);
  if (const auto* data = origin->as<graph::Data>()) return data->host;
  return origin->is_constant() ? origin->evaluator->fold(origin) : nullptr;
}

graph::ValuesPtr runtime::host_values(const graph::NodePtr& node) {
  if (graph::ValuesPtr values = values_on_host(node)) return values;
  const graph::NodePtr& origin = without_reshape(node);
  const gl::Current current(*origin->device);
  return std::make_shared<graph::Values>(
      download(resident_of(*origin) ? *origin : *origin->evaluator->compute(origin)));
}

Tensor Tensor::from(GLContext& context, const Shape& shape, HostSpan values) {
  return Access::tensor(
      graph::data_on(gl::Access::device(context), shape, values.type(), {copy_values("Tensor::from", shape, values)}));
}

Tensor Tensor::constant(const Shape& shape, HostSpan values) {
  return Access::tensor(graph::constant(shape, copy_values("Tensor::constant", shape, values)));
}

TensorLoan::TensorLoan(const Shape& shape, HostSpan values)
    : values_(std::make_shared<graph::Values>(HostData::borrowing(checked("TensorLoan", shape, values)))),
      tensor_(Access::tensor(graph::constant(shape, values_))) {}

TensorLoan::~TensorLoan() {
  tensor_ = {};
  if (values_.use_count() > 1) values_->end_loan();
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

void Tensor::read_bytes(std::span<std::byte> bytes) const {
  if (const std::size_t needed = shape().elements() * size_of(type()); bytes.size() != needed)
    fail(ErrorCode::shape_mismatch, "read: {} {} takes {} bytes, but {} were given", type(), shape(), needed,
         bytes.size());
  read_into(bytes.data(), type());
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
  if (shape().elements() == 0 || has_host_values(*origin)) return;
  const gl::Current current(*origin->device);
  if (!runtime::resident_of(*origin)) node_ = computed_node(*this);
  runtime::await_first_element(*runtime::resident_of(*graph::without_reshape(node_)));
}

}  // namespace gltensor
