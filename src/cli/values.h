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

inline double number_at(const graph::HostData& values, std::size_t index) {
  const graph::Scalar value = values.get(index);
  return is_floating(values.type()) ? graph::as_float(value) : static_cast<double>(value);
}

}  // namespace gltensor::cli
