#include <algorithm>

#include "tflite/arguments.h"

namespace gltensor::tflite {
namespace {

Operator reduction(std::string_view name, Tensor (*function)(const Tensor&, const Ints&, const ReduceOptions&)) {
  const auto import = [function](Arguments& node) {
    Tensor x = node.x();
    Sizes axes;
    for (const std::int64_t given : node.integers("axes")) {
      // One may be listed twice.
      if (const int axis = node.axis_in(x, given); std::count(axes.begin(), axes.end(), axis) == 0)
        axes.push_back(axis);
    }
    if (axes.empty()) return x;
    Tensor kept = function(x, axes, {.keep_dims = true});
    if (node.flag("keep_dims")) return kept;
    Sizes sizes;
    for (int i = 0; i < x.shape().rank(); ++i) {
      if (const int axis = node.axis_in(x, i); std::count(axes.begin(), axes.end(), axis) == 0)
        sizes.push_back(x.shape()[axis]);
    }
    return reshape(node.in_file_order(kept), sizes);
  };
  return {name, "x #axes", "keep_dims:b", import};
}

Operator position_of_best(std::string_view name, Tensor (*function)(const Tensor&, int, const ArgOptions&)) {
  const auto import = [function](Arguments& node) {
    const Tensor x = node.x();
    const Tensor found = function(x, node.axis_in(x, node.integer("axis")), {.keep_dims = true});
    return squeeze(node.in_file_order(cast(found, node.output().type)), node.integer("axis"));
  };
  return {name, "x #axis", "", import};
}

/// One that works along the channels, and keeps the shape.
Operator along_channels(std::string_view name, std::string_view options,
                        Tensor (*function)(const Arguments&, const Tensor&, int)) {
  const auto import = [function](Arguments& node) {
    const Tensor x = node.x();
    return function(node, x, node.axis_in(x, -1));
  };
  return {name, "x", options, import};
}

Tensor import_cumsum(Arguments& node) {
  const Tensor x = node.x();
  return cumsum(x, node.axis_in(x, node.integer("axis")), {node.flag("exclusive"), node.flag("reverse")});
}

Tensor import_local_response(Arguments& node) {
  const std::int64_t size = 2 * node.integer("radius") + 1;
  return local_response_norm(
      node.image(), size, {node.number("alpha") * static_cast<float>(size), node.number("beta"), node.number("bias")});
}

Results import_top_k(Arguments& node) {
  const TopK best = top_k(node.tensor("x"), node.integer("k"));
  return std::vector{best.values, best.indices};
}

}  // namespace

Operators reduction_operators() {
  using Node = const Arguments&;
  return {
      reduction("MEAN", mean),
      reduction("REDUCE_ALL", min),
      reduction("REDUCE_ANY", max),
      reduction("REDUCE_MAX", max).moving(),
      reduction("REDUCE_MIN", min).moving(),
      reduction("REDUCE_PROD", prod),
      reduction("SUM", sum),
      position_of_best("ARG_MAX", argmax),
      position_of_best("ARG_MIN", argmin),
      along_channels(
          "L2_NORMALIZATION", GLTENSOR_FUSED_ACTIVATION,
          [](Node /*node*/, const Tensor& x, int axis) { return x / maximum(l2_norm(x, axis, {true}), 1e-6); }),
      along_channels("LOG_SOFTMAX", "", [](Node /*node*/, const Tensor& x, int axis) { return log_softmax(x, axis); }),
      along_channels("SOFTMAX", "beta:f",
                     [](Node node, const Tensor& x, int axis) {
                       return softmax(node.number("beta") == 1 ? x : x * node.number("beta"), axis);
                     }),
      {"CUMSUM", "x #axis", "exclusive:b reverse:b", import_cumsum},
      {"LOCAL_RESPONSE_NORMALIZATION", "x", "radius bias:f alpha:f beta:f", import_local_response},
      {"TOPK_V2", "x #k", "", import_top_k},
  };
}

}  // namespace gltensor::tflite
