#include "onnx/tensor_reader.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "core/files.h"
#include "graph/fold.h"
#include "graph/record.h"
#include "onnx/fields.h"
#include "onnx/guest_types.h"
#include "onnx/wire.h"
#include "runtime/access.h"

namespace gltensor::onnx {

static_assert(std::endian::native == std::endian::little, "raw data is copied as it stands");

struct TensorReader::Fields {
  graph::Sizes sizes;
  std::optional<std::string_view> raw;
  std::vector<float> floats;
  std::vector<double> doubles;
  std::vector<std::int64_t> integers;
  std::map<std::string_view, std::string_view> external;
  bool is_external = false;
  bool is_segment = false;
};

namespace {

std::optional<std::uint64_t> external_number(const std::map<std::string_view, std::string_view>& entries,
                                             std::string_view key) {
  const auto found = entries.find(key);
  if (found == entries.end()) return std::nullopt;
  const std::string_view digits = found->second;
  std::uint64_t value = 0;
  const std::from_chars_result end = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (end.ec != std::errc() || end.ptr != digits.data() + digits.size()) {
    fail(ErrorCode::bad_file, "its {} is {}, which is no count of bytes", key, in_quotes(digits));
  }
  return value;
}

bool lies_within(const std::filesystem::path& file, const std::filesystem::path& folder) {
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(folder, error);
  return !error && std::mismatch(real.begin(), real.end(), file.begin(), file.end()).first == real.end();
}

/// The row-major position of a sparse tensor's value. `indices` has either that, or a row of coordinates.
std::int64_t sparse_position(const HostData& indices, bool as_coordinates, std::size_t value, const Shape& shape) {
  const graph::Sizes sizes = as_coordinates ? graph::sizes_of(shape) : graph::Sizes{shape.elements()};
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const std::int64_t index = indices.get(value * sizes.size() + axis);
    if (index < 0 || index >= sizes[axis]) fail(ErrorCode::bad_file, "index {} is outside {}", index, shape);
    position = position * sizes[axis] + index;
  }
  return position;
}

}  // namespace

TensorReader::TensorReader(DataFolder folder, const model::Limits& limits)
    : folder_(std::move(folder)),
      bytes_(limits.weight_bytes, "bytes of weights"),
      zeros_(limits.folding, "elements of sparse tensors") {}

TensorProto TensorReader::read(std::string_view message) {
  TensorProto tensor;
  Fields fields;
  for_each_field<TensorField>(message, [&](const Field<TensorField>& field) {
    switch (field.tag()) {
      case TensorField::dims: field.append_to(fields.sizes); break;
      case TensorField::data_type: tensor.type = {field.integer()}; break;
      case TensorField::segment: fields.is_segment = true; break;
      case TensorField::float_data: field.append_to(fields.floats); break;
      case TensorField::double_data: field.append_to(fields.doubles); break;
      case TensorField::int32_data:
      case TensorField::uint64_data:
      case TensorField::int64_data: field.append_to(fields.integers); break;
      case TensorField::name: tensor.name = field.bytes(); break;
      case TensorField::raw_data: fields.raw = field.bytes(); break;
      case TensorField::external_data: {
        std::string_view key;
        std::string_view value;
        for_each_field<EntryField>(field.bytes(), [&](const Field<EntryField>& part) {
          (part.tag() == EntryField::key ? key : value) = part.bytes();
        });
        fields.external[key] = value;
        break;
      }
      case TensorField::data_location: fields.is_external = field.integer() == 1; break;
    }
  });
  const std::optional<DataType> type = tensor.type.supported();
  if (!type) return tensor;
  for (const double value : fields.doubles) fields.integers.push_back(std::bit_cast<std::int64_t>(value));
  tensor.values = blame("tensor " + in_quotes(tensor.name), [&] {
    switch (tensor.type.guest()) {
      case Guest::uint16:
      case Guest::uint32:
        return as_guest(decode(fields, *type == DataType::int32 ? DataType::int16 : DataType::int32),
                        tensor.type.guest());
      case Guest::float64: return decode(fields, DataType::int64);
      default: return decode(fields, *type);
    }
  });
  return tensor;
}

Tensor TensorReader::decode(const Fields& fields, DataType type) {
  if (fields.is_segment) fail(ErrorCode::unsupported, "it is stored in segments");
  const Shape shape(fields.sizes);
  const auto count = static_cast<std::size_t>(shape.elements());
  const std::int64_t length = shape.elements() * static_cast<std::int64_t>(size_of(type));
  const auto require = [&](std::size_t found, std::uint64_t needed, const char* unit) {
    if (found == needed) return;
    fail(ErrorCode::bad_file, "its data is {}: {} {} takes {} {}, but there are {}", found == 0 ? "missing" : "corrupt",
         type, shape, needed, unit, found);
  };
  bytes_.spend(length);
  count_ += shape.elements();
  if (fields.is_external) return Tensor::constant(shape, {read_external(fields, length).data(), count, type});
  // Some writers leave an empty raw field beside a typed one.
  if (fields.raw && !fields.raw->empty()) {
    require(fields.raw->size(), length, "bytes");
    return Tensor::constant(shape, {fields.raw->data(), count, type});
  }
  require(type == DataType::float32 ? fields.floats.size() : fields.integers.size(), count, "values");
  if (type == DataType::float32) return Tensor::constant(shape, fields.floats);
  HostData values(type, count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::int64_t value = fields.integers[i];
    if (type == DataType::float16) {
      values.data<half>()[i] = half::from_bits(static_cast<std::uint16_t>(value));
    } else {
      values.set(i, type == DataType::boolean ? value != 0 : value);
    }
  }
  return runtime::Access::constant(shape, std::move(values));
}

std::filesystem::path TensorReader::locate(std::string_view location) const {
  if (folder_.path.empty()) fail(ErrorCode::bad_file, "a model in memory needs ModelOptions::data_folder for it");
  const std::filesystem::path relative = std::filesystem::path(location).lexically_normal();
  if (relative.empty() || location.find('\0') != std::string_view::npos)
    fail(ErrorCode::bad_file, "it is no file name");
  if (relative.has_root_path() || *relative.begin() == "..")
    fail(ErrorCode::bad_file, "it is outside the model's folder");
  std::error_code error;
  std::filesystem::path file = std::filesystem::canonical(folder_.path / relative, error);
  if (error) fail(ErrorCode::bad_file, "it cannot be opened in the model's folder: {}", error.message());
  if (!lies_within(file, folder_.path) && !lies_within(file, folder_.linked)) {
    fail(ErrorCode::bad_file, "it is a link to somewhere outside the model's folder");
  }
  return file;
}

std::string TensorReader::read_external(const Fields& fields, std::uint64_t length) const {
  const std::string_view location = fields.external.count("location") != 0 ? fields.external.at("location") : "";
  return blame("external data " + in_quotes(location), [&] {
    const std::uint64_t offset = external_number(fields.external, "offset").value_or(0);
    if (const std::uint64_t stated = external_number(fields.external, "length").value_or(length); stated != length) {
      fail(ErrorCode::bad_file, "its length is {}, but the tensor takes {} bytes", stated, length);
    }
    const std::filesystem::path file = locate(location);
    const std::uint64_t size = size_of_file(file);
    // A pointer may be long enough to pass for a small tensor.
    constexpr std::uint64_t kLongestPointer = 1024;
    if (size < kLongestPointer) refuse_lfs_pointer(read_part(file, 0, size));
    if (offset > size || length > size - offset) {
      fail(ErrorCode::bad_file, "it is truncated: it has {} bytes, but the tensor takes {} from {}", size, length,
           offset);
    }
    return read_part(file, offset, length);
  });
}

TensorProto TensorReader::read_sparse(std::string_view message) {
  TensorProto tensor;
  Tensor indices;
  graph::Sizes sizes;
  for_each_field<SparseTensorField>(message, [&](const Field<SparseTensorField>& field) {
    if (field.tag() == SparseTensorField::values) tensor = read(field.bytes());
    if (field.tag() == SparseTensorField::indices) indices = read(field.bytes()).values;
    if (field.tag() == SparseTensorField::dims) field.append_to(sizes);
  });
  if (!tensor.values) return tensor;
  tensor.values = blame("sparse tensor " + in_quotes(tensor.name), [&] {
    const Shape shape(sizes);
    const graph::ValuesPtr values = graph::fold(runtime::Access::node(tensor.values));
    const std::int64_t count = tensor.values.shape().elements();
    const bool as_coordinates = indices && indices.shape() == Shape{count, shape.rank()};
    if (!indices || indices.type() != DataType::int64 || (!as_coordinates && indices.shape() != Shape{count})) {
      fail(ErrorCode::bad_file, "it needs int64 indices for each of its {} values", count);
    }
    zeros_.spend(shape.elements());
    const graph::ValuesPtr positions = graph::fold(runtime::Access::node(indices));
    HostData dense(values->type(), shape.elements());
    for (std::size_t i = 0; i < values->size(); ++i) {
      dense.set(sparse_position(*positions, as_coordinates, i, shape), values->get(i));
    }
    return runtime::Access::constant(shape, std::move(dense));
  });
  return tensor;
}

}  // namespace gltensor::onnx
