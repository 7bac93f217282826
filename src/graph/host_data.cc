#include "graph/host_data.h"

namespace gltensor::graph {

HostData::HostData(HostSpan values) : type_(values.type()) {
  const auto* start = static_cast<const std::byte*>(values.data());
  bytes_.assign(start, start + values.size() * size_of(type_));
  if (type_ != DataType::boolean) return;
  for (std::byte& flag : bytes_) flag = std::byte{flag != std::byte{0}};
}

Scalar HostData::get(std::size_t index) const {
  switch (type_) {
    case DataType::float32: return from_float(data<float>()[index]);
    case DataType::float16: return from_float(data<half>()[index]);
    case DataType::int32: return data<std::int32_t>()[index];
    case DataType::int64: return data<std::int64_t>()[index];
    case DataType::int16: return data<std::int16_t>()[index];
    case DataType::int8: return data<std::int8_t>()[index];
    case DataType::uint8:
    case DataType::boolean: break;
  }
  return data<std::uint8_t>()[index];
}

void HostData::set(std::size_t index, Scalar value) {
  switch (type_) {
    case DataType::float32: data<float>()[index] = as_float(value); break;
    case DataType::float16: data<half>()[index] = half(as_float(value)); break;
    case DataType::int32: data<std::int32_t>()[index] = static_cast<std::int32_t>(value); break;
    case DataType::int64: data<std::int64_t>()[index] = value; break;
    case DataType::int16: data<std::int16_t>()[index] = static_cast<std::int16_t>(value); break;
    case DataType::int8:
    case DataType::uint8:
    case DataType::boolean: data<std::uint8_t>()[index] = static_cast<std::uint8_t>(value); break;
  }
}

HostData HostData::converted(DataType type) const {
  if (type == type_) return *this;
  const std::size_t count = size();
  HostData result(type, count);
  if (type == DataType::float16) {
    convert({data<float>(), count}, {result.data<half>(), count});
  } else if (type == DataType::float32) {
    convert({data<half>(), count}, {result.data<float>(), count});
  } else {
    for (std::size_t i = 0; i < count; ++i) result.set(i, get(i));
  }
  return result;
}

}  // namespace gltensor::graph
