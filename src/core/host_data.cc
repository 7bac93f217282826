#include "core/host_data.h"

#include <algorithm>

namespace gltensor {

HostData::HostData(HostSpan values) : type_(values.type()) {
  const auto* start = static_cast<const char*>(values.data());
  bytes_.assign(start, start + values.size() * size_of(type_));
  if (type_ != DataType::boolean) return;
  for (char& flag : bytes_) flag = flag != 0 ? 1 : 0;
}

HostData& HostData::operator=(HostData other) noexcept {
  type_ = other.type_;
  bytes_ = std::move(other.bytes_);
  lent_ = other.lent_;
  return *this;
}

HostData HostData::borrowing(HostSpan values) {
  const std::size_t size = size_of(values.type());
  if (values.type() == DataType::boolean || reinterpret_cast<std::uintptr_t>(values.data()) % size != 0)
    return HostData(values);
  HostData data(values.type(), 0);
  data.lent_ = {static_cast<const char*>(values.data()), values.size() * size};
  // So that ending the loan cannot fail. Memory that is never touched costs next to nothing.
  data.bytes_.reserve(data.lent_.size());
  return data;
}

void HostData::end_loan() noexcept {
  if (!lent_.empty()) bytes_.assign(lent_.begin(), lent_.end());
  lent_ = {};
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
