// What ONNX Runtime's optimiser makes of several nodes.
#include "onnx/arguments.h"
#include "onnx/ops/activations.h"
#include "onnx/ops/parts.h"
#include "onnx/ops/windows.h"

namespace gltensor::onnx {
namespace {

Tensor plus(const Tensor& x, const Tensor& more) { return more ? x + more : x; }

Tensor activated(const Arguments& node, const Tensor& x, const std::vector<double>& first,
                 const std::vector<double>& second) {
  std::span<const double> alphas = first;
  std::span<const double> betas = second;
  return node.has("activation") ? activation_named(node.word("activation"), alphas, betas)(x) : x;
}

Tensor import_fused_conv(const Arguments& node) {
  const Tensor weights = node.tensor("w");
  const std::vector<double> parameters = node.numbers("activation_params");
  const Tensor y =
      plus(conv(node.x(), weights, node.tensor("b"), conv_options(node, weights.shape())), node.tensor("z"));
  return activated(node, y, parameters, {parameters.begin() + (parameters.empty() ? 0 : 1), parameters.end()});
}

Tensor import_fused_gemm(const Arguments& node) {
  return activated(node, import_gemm(node), node.numbers("activation_alpha"),
                   node.numbers(node.has("activation_gamma") ? "activation_gamma" : "activation_beta"));
}

Tensor import_fused_matmul(const Arguments& node) {
  const auto operand = [&](const char* name, const std::string& letter) {
    Tensor x = node.tensor(name);
    if (node.flag("transBatch" + letter)) x = moved(x, 0, -2);
    return node.flag("trans" + letter) && x.shape().rank() > 1 ? moved(x, -1, -2) : x;
  };
  const Tensor y = matmul(operand("a", "A"), operand("b", "B"));
  return node.number("alpha", 1) == 1 ? y : y * node.number("alpha");
}

/// The second and third results are for training, and are left out.
Results import_skip_norm(const Arguments& node, bool is_simplified) {
  const Tensor total = plus(node.x() + node.tensor("skip"), node.tensor("bias"));
  const float epsilon = node.number("epsilon", 1e-12F);
  const Tensor y = is_simplified ? root_mean_square_norm(total, node.tensor("gamma"), node.rank() - 1, epsilon)
                                 : layer_norm(total, node.tensor("gamma"), node.tensor("beta"), -1, epsilon);
  return Items{y, {}, {}, total};
}

Results import_embed_norm(const Arguments& node) {
  const Tensor places = node.has("position_ids") ? node.tensor("position_ids") : positions(node.shape()[1]);
  Tensor total = gather(node.tensor("word_embedding"), node.x()) + gather(node.tensor("position_embedding"), places);
  if (node.has("segment_ids")) total = total + gather(node.tensor("segment_embedding"), node.tensor("segment_ids"));
  const Tensor lengths =
      node.has("mask") ? sum(as_int(node.tensor("mask") == 1), 1) : full({node.shape()[0]}, 0, DataType::int32);
  return std::vector{layer_norm(total, node.tensor("gamma"), node.tensor("beta"), -1, node.number("epsilon", 1e-12F)),
                     lengths, total};
}

}  // namespace

Operators fused_operators() {
  using Node = const Arguments&;
  return {
      {"BiasGelu", 1, "x bias", "", [](Node node) { return gelu(node.x() + node.tensor("bias")); }, kMicrosoft},
      {"EmbedLayerNormalization", 1,
       "input_ids segment_ids? word_embedding position_embedding segment_embedding? gamma beta mask? position_ids?",
       "epsilon mask_index_type", import_embed_norm, kMicrosoft},
      {"FastGelu", 1, "x bias?", "", [](Node node) { return gelu_tanh(plus(node.x(), node.tensor("bias"))); },
       kMicrosoft},
      {"FusedConv", 1, "x w b? z?",
       GLTENSOR_WINDOW_ATTRIBUTES "group activation=" GLTENSOR_ACTIVATIONS " activation_params", import_fused_conv,
       kMicrosoft},
      {"FusedGemm", 1, "a b c?",
       "alpha beta transA transB activation=" GLTENSOR_ACTIVATIONS " activation_alpha activation_beta activation_gamma",
       import_fused_gemm, kMicrosoft},
      {"FusedMatMul", 1, "a b", "alpha transA transB transBatchA transBatchB", import_fused_matmul, kMicrosoft},
      {"Gelu", 1, "x", "", [](Node node) { return gelu(node.x()); }, kMicrosoft},
      {"QuickGelu", 1, "x", "alpha",
       [](Node node) { return node.x() * sigmoid(node.x() * node.number("alpha", 1.702F)); }, kMicrosoft},
      {"SkipLayerNormalization", 1, "x skip gamma beta? bias?", "epsilon",
       [](Node node) { return import_skip_norm(node, false); }, kMicrosoft},
      {"SkipSimplifiedLayerNormalization", 1, "x skip gamma bias?", "epsilon",
       [](Node node) { return import_skip_norm(node, true); }, kMicrosoft},
      {"TransposeMatMul", 1, "a b", "alpha transA transB", import_fused_matmul, kMicrosoft},
  };
}

}  // namespace gltensor::onnx
