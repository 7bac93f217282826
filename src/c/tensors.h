// Tensors, and the runs that take and give them.
#pragma once

#include <deque>
#include <functional>

#include "c/handles.h"

namespace gltensor::c {

struct TensorObject {
  using Handle = glt_tensor;
  static constexpr HandleKind kKind{"tensor"};

  Tensor tensor{};  ///< Or else it is the caller's `memory`, of `shape`.
  Shape shape{};
  HostSpan memory{};
  std::optional<TensorRead> read{};
};

/// The tensors of some handles, for the length of one call.
class Operands {
 public:
  Tensor add(const glt_tensor* handle);

 private:
  std::deque<TensorLoan> loans_;
};

glt_tensor* publish_tensor(Tensor tensor);

void count_ports(const std::vector<TensorInfo>& inputs, const std::vector<TensorInfo>& outputs,
                 std::size_t* input_count, std::size_t* output_count);
void describe_port(const std::vector<TensorInfo>& ports, std::size_t index, glt_tensor_info* info);

/// The arguments of a run. Its outputs are null unless it succeeds, and may be where its inputs were.
class RunArguments {
 public:
  RunArguments(glt_tensor* const* inputs, std::size_t input_count, glt_tensor** outputs, std::size_t output_count);

  void give_to(std::size_t outputs_made,
               const std::function<std::vector<Tensor>(const std::vector<Tensor>&)>& run) const;

 private:
  std::vector<glt_tensor*> inputs_;
  std::span<glt_tensor*> outputs_;
};

}  // namespace gltensor::c
