// From the command line's files to a model's inputs.
#pragma once

#include "cli/commands.h"
#include "cli/photo.h"

namespace gltensor::cli {

struct Inputs {
  std::vector<Tensor> tensors;
  std::int64_t photo_channels = 0;  ///< What the model takes of the first photo, if there is one.
  PictureOptions photo{};           ///< How that photo was fitted.
  std::size_t photo_port = 0;       ///< The input that took it.
  Photo original{};                 ///< The photo itself.
};

enum class Missing { refuse, make_up };

/// With no context, only their shapes are of use, and the values of those that decide shapes.
Inputs load_inputs(GLContext* context, const std::vector<TensorInfo>& wanted, const Job& job,
                   Missing missing = Missing::refuse);
/// The same, with the first input that is given no file taking `frame`, an RGBA image.
Inputs load_inputs_around(GLContext& context, const std::vector<TensorInfo>& wanted, const Job& job,
                          const Tensor& frame);

}  // namespace gltensor::cli
