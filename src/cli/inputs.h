// From the command line's files to a model's inputs.
#pragma once

#include "cli/commands.h"

namespace gltensor::cli {

struct Inputs {
  std::vector<Tensor> tensors;
  std::int64_t photo_channels = 0;  ///< What the model takes of the first photo, if there is one.
};

enum class Missing { refuse, make_up };

Inputs load_inputs(GLContext& context, const std::vector<TensorInfo>& wanted, const Job& job,
                   Missing missing = Missing::refuse);
/// A TensorProto file, as a constant.
Tensor load_tensor_proto(const std::filesystem::path& path);

}  // namespace gltensor::cli
