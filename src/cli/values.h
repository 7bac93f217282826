// A tensor's values on the host, whatever their type.
#pragma once

#include "core/host_data.h"
#include "gltensor/runtime/tensor.h"

namespace gltensor::cli {

inline HostData values_of(const Tensor& x) {
  HostData values(x.type(), x.shape().elements());
  x.read_bytes({values.data<std::byte>(), values.bytes().size()});
  return values;
}

}  // namespace gltensor::cli
