#include "tflite/tensors.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/access.h"
#include "tflite/fields.h"
#include "tflite/sparse.h"

namespace gltensor::tflite {
namespace {

struct KnownType {
  std::string_view name;
  std::optional<DataType> type{};
};

constexpr std::array<KnownType, 19> kTypes{{{"float32", DataType::float32},
                                            {"float16", DataType::float16},
                                            {"int32", DataType::int32},
                                            {"uint8", DataType::uint8},
                                            {"int64", DataType::int64},
                                            {"string"},
                                            {"bool", DataType::boolean},
                                            {"int16", DataType::int16},
                                            {"complex64", DataType::float32},
                                            {"int8", DataType::int8},
                                            {"float64 (double)"},
                                            {"complex128"},
                                            {"uint64"},
                                            {"resource"},
                                            {"variant"},
                                            {"uint32"},
                                            {"uint16"},
                                            {"int4"},
                                            {"bfloat16"}}};

Steps quantization_of(const Table& table, std::size_t rank) {
  Steps found{table.list<float, float>(field::quantization::scales),
              table.list<std::int64_t>(field::quantization::zeros),
              table.scalar<std::int32_t>(field::quantization::axis)};
  if (std::all_of(found.scales.begin(), found.scales.end(), [](float scale) { return scale == 0; })) return {};
  // Early converters gave a bias the axis of its weights.
  if (found.scales.size() == 1 || rank == 1) found.axis = 0;
  if (found.zeros.size() <= 1) found.zeros.resize(found.scales.size(), found.zeros.empty() ? 0 : found.zeros[0]);
  const bool are_finite = std::all_of(found.scales.begin(), found.scales.end(),
                                      [](float scale) { return std::isfinite(scale) && scale >= 0; });
  if (!are_finite || found.zeros.size() != found.scales.size() || found.axis < 0 || found.axis >= Shape::kMaxRank)
    fail(ErrorCode::bad_file, "its scales and zero points are corrupt");
  return found;
}

}  // namespace

Declared::Declared(const Table& tensor) : name(tensor.name(field::tensor::name)) {
  const std::size_t number = tensor.scalar<std::uint8_t>(field::tensor::type);
  if (number < kTypes.size() && kTypes[number].type) {
    type = kTypes[number].type.value_or(type);
    is_complex = kTypes[number].name == "complex64";
  } else {
    unsupported = number < kTypes.size() ? text("type {}", kTypes[number].name) : text("type number {}", number);
  }
  Sizes sizes = tensor.list<std::int32_t>(field::tensor::signature);
  if (sizes.empty()) sizes = tensor.list<std::int32_t>(field::tensor::shape);
  if (!sizes.empty() || tensor.scalar<std::uint8_t>(field::tensor::has_rank) != 0) {
    std::vector<Dimension>& list = dimensions.emplace();
    for (const std::int64_t size : sizes) list.push_back(size < 0 ? Dimension() : Dimension{size});
  }
  if (is_floating(type) || type == DataType::boolean) return;
  const Table steps = tensor.table(field::tensor::quantization);
  if (steps.scalar<std::uint8_t>(field::quantization::kind) != 0)
    unsupported = "quantisation by blocks, or of a custom kind";
  quantization = blame("tensor " + in_quotes(name), [&] { return quantization_of(steps, sizes.size()); });
}

TensorInfo Declared::info() const {
  TensorInfo found{name, type, dimensions};
  if (quantization.scales.size() == 1) found.quantization = {quantization.scales[0], quantization.zeros[0]};
  return found;
}

model::Quantized Declared::with_steps(const Tensor& values, int rank) const {
  const Shape shape = quantization.scales.size() == 1 ? Shape() : Shape{std::ssize(quantization.scales)};
  HostData zeros(type, quantization.zeros.size());
  zeros.set(0, quantization.zeros);
  const auto along = [&](const Tensor& list) {
    return shape.rank() == 0 ? list : model::aligned(list, quantization.axis, rank);
  };
  return {values, along(Tensor::constant(shape, quantization.scales)),
          along(runtime::Access::constant(shape, std::move(zeros)))};
}

WeightReader::WeightReader(std::string_view file, const Table& model, const model::Limits& limits)
    : file_(file),
      buffers_(model.tables(field::model::buffers)),
      bytes_(limits.weight_bytes, "bytes of weights"),
      sparse_steps_(limits.folding, "elements of sparse tensors") {}

std::string_view WeightReader::buffer(std::uint32_t index) const {
  if (index == 0 && buffers_.empty()) return {};
  if (index >= buffers_.size()) fail(ErrorCode::bad_file, "there is no buffer {}", index);
  // A large model has its data after the FlatBuffer.
  const auto offset = buffers_[index].scalar<std::uint64_t>(field::buffer::offset);
  const auto size = buffers_[index].scalar<std::uint64_t>(field::buffer::size);
  if (offset <= 1) return buffers_[index].bytes(field::buffer::data);
  if (offset > file_.size() || size > file_.size() - offset)
    fail(ErrorCode::bad_file, "it is truncated: buffer {} lies past its end", index);
  return file_.substr(offset, size);
}

Tensor WeightReader::read(const Table& tensor, const Declared& declared) {
  const std::string_view data = buffer(tensor.scalar<std::uint32_t>(field::tensor::buffer));
  const Table sparsity = tensor.table(field::tensor::sparsity);
  const Sizes sizes = tensor.list<std::int32_t>(field::tensor::shape);
  if (data.empty() && !sparsity && std::count(sizes.begin(), sizes.end(), 0) == 0) return {};
  if (declared.is_complex) fail(ErrorCode::unsupported, "it is a constant of type complex64");
  const Shape shape(sizes);
  const std::size_t element = size_of(declared.type);
  if (!sparsity && data.size() != shape.elements() * element) {
    fail(ErrorCode::bad_file, "its data is corrupt: {} {} takes {} bytes, but there are {}", declared.type, shape,
         shape.elements() * element, data.size());
  }
  bytes_.spend(std::max<std::int64_t>(shape.elements() * static_cast<std::int64_t>(element), std::ssize(data)));
  count_ += static_cast<std::int64_t>(data.size() / element);
  HostData values({data.data(), data.size() / element, declared.type});
  if (sparsity) values = densified(values, shape, sparsity, sparse_steps_);
  return runtime::Access::constant(
      shape, declared.type == DataType::float16 ? values.converted(DataType::float32) : std::move(values));
}

}  // namespace gltensor::tflite
