// A tensor's values on the host, whatever their type.
#pragma once

#include "graph/record.h"
#include "runtime/access.h"
#include "runtime/evaluate.h"

namespace gltensor::cli {

inline graph::HostPtr values_of(const Tensor& x) {
  if (x.shape().elements() == 0) return std::make_shared<graph::HostData>(x.type(), 0);
  return runtime::host_values(runtime::Access::node(x));
}

}  // namespace gltensor::cli
