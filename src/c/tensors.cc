#include "c/tensors.h"

#include <utility>

namespace gltensor::c {
namespace {

static_assert(GLT_MAX_RANK == Shape::kMaxRank && GLT_INT16 == static_cast<int>(DataType::int16));

std::shared_ptr<TensorObject> in_memory(const glt_tensor_info* info, const void* data, std::size_t bytes) {
  const glt_tensor_info given = take_struct(not_null(info, "info"), "info");
  const auto type = static_cast<DataType>(choice(given.type, GLT_INT16, "type"));
  const Shape shape(std::vector<std::int64_t>(given.shape, given.shape + choice(given.rank, GLT_MAX_RANK, "rank")));
  const auto count = static_cast<std::size_t>(shape.elements());
  if (bytes / size_of(type) != count || bytes % size_of(type) != 0)
    fail(ErrorCode::shape_mismatch, "{} {} takes {} bytes, but {} were given", type, shape,
         shape.elements() * size_of(type), bytes);
  return std::make_shared<TensorObject>(
      TensorObject{.shape = shape, .memory = {bytes_of(data, bytes, "data").data(), count, type}});
}

glt_tensor_info info_for(DataType type, const std::optional<std::vector<Dimension>>& dimensions) {
  glt_tensor_info info{};
  info.type = static_cast<std::int32_t>(type);
  info.name = "";
  info.rank = -1;
  if (!dimensions || dimensions->size() > GLT_MAX_RANK) return info;
  info.rank = 0;
  info.bytes = size_of(type);
  for (const Dimension& axis : *dimensions) {
    info.shape[info.rank++] = axis.size.value_or(-1);
    info.bytes *= axis.size.value_or(0);
  }
  return info;
}

}  // namespace

Tensor Operands::add(const glt_tensor* handle) {
  const auto object = find<TensorObject>(handle);
  return object->tensor ? object->tensor : loans_.emplace_back(object->shape, object->memory).tensor();
}

glt_tensor* publish_tensor(Tensor tensor) {
  return publish(std::make_shared<TensorObject>(TensorObject{std::move(tensor)}));
}

void count_ports(const std::vector<TensorInfo>& inputs, const std::vector<TensorInfo>& outputs,
                 std::size_t* input_count, std::size_t* output_count) {
  *not_null(input_count, "inputs") = inputs.size();
  *not_null(output_count, "outputs") = outputs.size();
}

void describe_port(const std::vector<TensorInfo>& ports, std::size_t index, glt_tensor_info* info) {
  if (index >= ports.size()) fail(ErrorCode::invalid_argument, "`index` is {}, and there are {}", index, ports.size());
  const TensorInfo& port = ports[index];
  glt_tensor_info made = info_for(port.type, port.dimensions);
  made.name = port.name.c_str();
  if (port.quantization) {
    made.scale = port.quantization->scale;
    made.zero_point = static_cast<std::int32_t>(port.quantization->zero_point);
  }
  for (std::size_t i = 0; i < std::size(made.mean) && !port.mean.empty() && !port.deviation.empty(); ++i) {
    made.mean[i] = port.mean[i % port.mean.size()];
    made.deviation[i] = port.deviation[i % port.deviation.size()];
  }
  give_struct(info, made, "info");
}

RunArguments::RunArguments(glt_tensor* const* inputs, std::size_t input_count, glt_tensor** outputs,
                           std::size_t output_count)
    : outputs_(list_of(outputs, output_count, "outputs")) {
  if (inputs) inputs_.assign(inputs, inputs + input_count);
  std::fill(outputs_.begin(), outputs_.end(), nullptr);
  list_of(inputs, input_count, "inputs");
}

void RunArguments::give_to(std::size_t outputs_made,
                           const std::function<std::vector<Tensor>(const std::vector<Tensor>&)>& run) const {
  if (outputs_.size() != outputs_made)
    fail(ErrorCode::invalid_argument, "`output_count` is {}, and there are {} outputs", outputs_.size(), outputs_made);
  Operands operands;
  std::vector<Tensor> given;
  for (const glt_tensor* input : inputs_) given.push_back(operands.add(input));
  const std::vector<Tensor> results = run(given);
  try {
    std::transform(results.begin(), results.end(), outputs_.begin(), publish_tensor);
  } catch (...) {
    for (glt_tensor*& output : outputs_) destroy<TensorObject>(std::exchange(output, nullptr));
    throw;
  }
}

}  // namespace gltensor::c

using namespace gltensor;
using namespace gltensor::c;

glt_status glt_tensor_create(const glt_tensor_info* info, const void* data, size_t bytes, glt_tensor** tensor) {
  return guarded([&] {
    glt_tensor*& made = cleared(tensor, "tensor");
    const auto given = in_memory(info, data, bytes);
    made = publish_tensor(Tensor::constant(given->shape, given->memory));
  });
}

glt_status glt_tensor_borrow(const glt_tensor_info* info, const void* data, size_t bytes, glt_tensor** tensor) {
  return guarded([&] {
    glt_tensor*& made = cleared(tensor, "tensor");
    made = publish(in_memory(info, data, bytes));
  });
}

glt_status glt_tensor_destroy(glt_tensor* tensor) { return destroy<TensorObject>(tensor); }

glt_status glt_tensor_get_info(glt_tensor* tensor, glt_tensor_info* info) {
  return guarded([&] {
    Operands operands;
    const Tensor x = operands.add(tensor);
    std::vector<Dimension> dimensions;
    for (const std::int64_t size : x.shape()) dimensions.push_back({size});
    give_struct(info, info_for(x.type(), dimensions), "info");
  });
}

glt_status glt_tensor_read(glt_tensor* tensor, void* data, size_t bytes) {
  return guarded([&] {
    const auto object = find<TensorObject>(tensor);
    const std::span to = list_of(static_cast<std::byte*>(data), bytes, "data");
    object->read ? object->read->get_bytes(to) : Operands().add(tensor).read_bytes(to);
  });
}

glt_status glt_tensor_poll(glt_tensor* tensor, int32_t* is_ready) {
  return guarded([&] {
    const auto object = find<TensorObject>(tensor);
    *not_null(is_ready, "is_ready") = 0;
    if (object->tensor && !object->read) object->read = object->tensor.read_async();
    *is_ready = !object->read || object->read->ready() ? 1 : 0;
  });
}
