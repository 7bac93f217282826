// Statistics are in float32 whatever `stash_type` says.
#include <algorithm>

#include "graph/node.h"
#include "onnx/ops/parts.h"

namespace gltensor::onnx {
namespace {

float epsilon_of(const Arguments& node) { return node.number("epsilon", 1e-5F); }

Results import_batch_norm(const Arguments& node) {
  // From opset 15 the parameters may have other types than the data.
  const auto is_alike = [&](const Tensor& input) { return !input || input.type() == node.x().type(); };
  const bool trains = node.opset() < 14 ? node.outputs() > 1 && !node.flag("is_test") : node.flag("training_mode");
  const DataType type = !trains && std::all_of(node.inputs().begin(), node.inputs().end(), is_alike)
                            ? node.x().type()
                            : DataType::float32;
  const auto parameter = [&](const char* name) {
    Tensor given = cast(node.tensor(name), type);
    return reshape(given, given.shape().elements());
  };
  // A list is one channel. With `spatial` off, each position of an item is a channel of its own.
  Tensor x = cast(node.x(), type);
  if (node.rank() == 1 || (!node.flag("spatial", true) && node.tensor("scale").shape().rank() > 1)) {
    x = reshape(x, {node.shape()[0], product_of(graph::span_of(node.shape()).subspan(1))});
  }
  const auto normalized = [&](const Tensor& centre, const Tensor& spread) {
    const Tensor y = batch_norm(x, parameter("scale"), parameter("bias"), centre, spread, epsilon_of(node));
    return cast(reshape(y, node.shape()), node.x().type());
  };
  if (!trains) return normalized(parameter("mean"), parameter("variance"));

  Sizes axes = axis_range(2, x.shape().rank());
  axes.push_back(0);
  const Tensor centre = mean(x, axes);
  const Tensor spread = variance(x, axes);
  const float momentum = node.number("momentum", 0.9F);
  const auto like = [&](const char* name, const Tensor& values) {
    return cast(reshape(values, node.tensor(name).shape()), node.tensor(name).type());
  };
  const auto running = [&](const char* name, const Tensor& current) {
    return like(name, parameter(name) * momentum + current * (1 - momentum));
  };
  return std::vector{normalized(centre, spread), running("mean", centre), running("variance", spread),
                     like("mean", centre), like("variance", spread)};
}

Tensor import_group_norm(const Arguments& node) {
  const std::int64_t groups = node.integer("num_groups");
  const auto parameter = [&](const char* name) {
    Tensor given = node.tensor(name);
    // Before opset 21 there was a value for each group.
    if (node.opset() >= 21 || groups < 1 || given.shape().rank() != 1 || given.shape()[0] != groups) return given;
    return reshape(broadcast_to(unsqueeze(given, 1), {groups, node.shape()[1] / groups}), -1);
  };
  return group_norm(node.x(), groups, parameter("scale"), parameter("bias"), epsilon_of(node));
}

Results import_layer_norm(const Arguments& node) {
  const int axis = node.axis(-1);
  const Tensor y = layer_norm(node.x(), node.tensor("scale"), node.tensor("bias"), axis, epsilon_of(node));
  if (node.outputs() < 2) return y;
  const Tensor x = cast(node.x(), DataType::float32);
  const Sizes axes = axis_range(axis, node.rank());
  return std::vector{y, mean(x, axes, {.keep_dims = true}),
                     1 / sqrt(variance(x, axes, {.keep_dims = true}) + epsilon_of(node))};
}

Tensor import_instance_norm(const Arguments& node) {
  return instance_norm(node.x(), node.tensor("scale"), node.tensor("bias"), epsilon_of(node));
}

Tensor import_lrn(const Arguments& node) {
  return local_response_norm(node.x(), node.integer("size"),
                             {node.number("alpha", 1e-4F), node.number("beta", 0.75F), node.number("bias", 1)});
}

Tensor import_lp_norm(const Arguments& node) {
  const std::int64_t power = node.integer("p", 2);
  if (power != 1 && power != 2) fail(ErrorCode::bad_file, "its p is {}, but must be 1 or 2", power);
  return in_float32(node.x(), [&](const Tensor& x) {
    const Tensor norm = power == 1 ? sum(abs(x), node.axis(-1), {true}) : l2_norm(x, node.axis(-1), {true});
    return where(norm == 0, 0, x / norm);
  });
}

Tensor import_mean_variance_norm(const Arguments& node) {
  const Sizes axes = node.has("axes") ? node.integers("axes") : Sizes{0, 2, 3};
  return in_float32(node.x(), [&](const Tensor& x) {
    return (x - mean(x, axes, {true})) / (sqrt(variance(x, axes, {true})) + 1e-9);
  });
}

Tensor import_rms_norm(const Arguments& node) {
  return root_mean_square_norm(node.x(), node.tensor("scale"), node.axis(-1), epsilon_of(node));
}

}  // namespace

Tensor root_mean_square_norm(const Tensor& x, const Tensor& scale, int axis, float epsilon) {
  const Tensor real = as_real(x);
  const Tensor size = l2_norm(real, axis_range(axis, x.shape().rank()), {true});
  const std::int64_t count = product_of(graph::span_of(x.shape()).subspan(axis));
  return cast(real * keep_fp32(1 / sqrt(size * size / count + epsilon)) * as_real(scale), scale.type());
}

Operators normalization_operators() {
  return {
      {"BatchNormalization", 6, "x scale bias mean variance", "epsilon is_test momentum spatial training_mode",
       import_batch_norm},
      {"GroupNormalization", 18, "x scale bias", "epsilon num_groups stash_type:type", import_group_norm},
      {"InstanceNormalization", 6, "x scale bias", "epsilon", import_instance_norm},
      {"LayerNormalization", 17, "x scale bias?", "axis epsilon stash_type:type", import_layer_norm},
      {"LpNormalization", 1, "x", "axis p", import_lp_norm},
      {"MeanVarianceNormalization", 9, "x", "axes", import_mean_variance_norm},
      {"RMSNormalization", 23, "x scale", "axis epsilon stash_type:type", import_rms_norm},
      // ONNX Runtime's, though in ONNX's domain.
      {"SimplifiedLayerNormalization", 1, "x scale", "axis epsilon stash_type:type", import_rms_norm},
      {"LRN", 1, "x", "alpha beta bias size", import_lrn},
  };
}

}  // namespace gltensor::onnx
