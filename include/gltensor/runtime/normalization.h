// Normalisation of float tensors, with statistics in float32. A `scale` or `bias` may be `Tensor()`.
// Each throws `shape_mismatch`, `type_mismatch` or `invalid_argument` at the call.
#pragma once

#include <cstdint>

#include "gltensor/runtime/tensor.h"

namespace gltensor {

/// Inference over [N, C, ...], with parameters of shape [C]. After a convolution it folds into the weights, if they and
/// the parameters are on the host.
Tensor batch_norm(const Tensor& x, const Tensor& scale, const Tensor& bias, const Tensor& mean, const Tensor& variance,
                  float epsilon = 1e-5F);
/// Over each group of channels of each item of [N, C, ...]. `scale` and `bias` are [C].
Tensor group_norm(const Tensor& x, std::int64_t groups, const Tensor& scale, const Tensor& bias, float epsilon = 1e-5F);
/// `group_norm` with a group for each channel.
Tensor instance_norm(const Tensor& x, const Tensor& scale, const Tensor& bias, float epsilon = 1e-5F);
/// Over `axis` and all after it. `scale` and `bias` broadcast to `x`.
Tensor layer_norm(const Tensor& x, const Tensor& scale, const Tensor& bias, int axis = -1, float epsilon = 1e-5F);

struct LrnOptions {
  float alpha = 1e-4F;
  float beta = 0.75F;
  float bias = 1;
};
/// Local response normalisation over `size` neighbouring channels of [N, C, ...].
Tensor local_response_norm(const Tensor& x, std::int64_t size, const LrnOptions& options = {});

}  // namespace gltensor
