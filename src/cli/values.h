// A tensor's values on the host, whatever their type.
#pragma once

#include "core/host_data.h"
#include "gltensor/runtime/tensor.h"

namespace gltensor::cli {

inline HostData values_of(const Tensor& x) {
  if (x.type() == DataType::boolean) {
    const std::vector<bool> flags = x.read<bool>();
    const std::vector<std::uint8_t> bytes(flags.begin(), flags.end());
    return HostData({bytes.data(), bytes.size(), DataType::boolean});
  }
  HostData values(x.type(), 0);
  with_element(x.type(), [&]<class T>(T /*element*/) { values = HostData(x.read<T>()); });
  return values;
}

}  // namespace gltensor::cli
