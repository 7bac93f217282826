#include "core/host_data.h"

#include <algorithm>

namespace gltensor {

HostData::HostData(HostSpan values) : type_(values.type()) {
  const auto* start = static_cast<const std::byte*>(values.data());
  bytes_.assign(start, start + values.size() * size_of(type_));
  if (type_ != DataType::boolean) return;
  for (std::byte& flag : bytes_) flag = std::byte{flag != std::byte{0}};
}

Scalar HostData::get(std::size_t index) const {
  auto value = static_cast<Scalar>(index);
  look_up({&value, 1});
  return value;
}

void HostData::look_up(std::span<Scalar> indices) const {
  with_element(type_, [&]<class T>(T /*element*/) {
    for (Scalar& index : indices) {
      if constexpr (std::is_integral_v<T>) {
        index = data<T>()[index];  // NOLINT(bugprone-signed-char-misuse): int8 is a number, not a character
      } else {
        index = from_float(data<T>()[index]);
      }
    }
  });
}

void HostData::set(std::size_t first, std::span<const Scalar> values) {
  with_element(type_, [&]<class T>(T /*element*/) {
    std::transform(values.begin(), values.end(), data<T>() + first, [](Scalar value) {
      if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(value);
      } else {
        return T(as_float(value));
      }
    });
  });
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

}  // namespace gltensor
