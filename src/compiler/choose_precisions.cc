// The graph pass that finds the float32 tensors that may be stored as halves.
#include <algorithm>

#include "compiler/compilation.h"
#include "core/integers.h"
#include "graph/fold.h"
#include "graph/precision.h"

namespace gltensor::compiler {
namespace {

bool is_worth_halving(const graph::Node& node) {
  // Halving these saves nothing, and they are often boxes or matrices that need every bit.
  constexpr std::int64_t kFewElements = 16;
  // A constant list is a bias or a scale, whose rounding error every pixel of a channel would share.
  const bool is_list =
      node.is_constant() && std::count(node.shape.begin(), node.shape.end(), 1) >= node.shape.rank() - 1;
  return node.type == DataType::float32 && !node.keeps_fp32 && !is_list && node.shape.elements() > kFewElements;
}

}  // namespace

void choose_precisions(Compilation& compilation) {
  if (compilation.tuning.options.precision != Precision::fp16) return;
  compilation.exact = graph::needing_fp32(compilation.graph.outputs, compilation.graph.repeated);
  for (const graph::Stage& stage : compilation.stages) compilation.keep_exact(stage);
}

void Compilation::keep_exact(const graph::Stage& stage) {
  if (tuning.options.precision != Precision::fp16) return;
  const bool is_in_fp32 = stage.is_in_fp32();
  if (stage.keeps_fp32 || is_in_fp32) exact.insert(stage.output.get());
  for (const graph::NodePtr& source : stage.sources) {
    if (is_in_fp32) exact.insert(source.get());
  }
}

bool Compilation::multiplies_halves(const graph::Stage& stage) const {
  const PlanOptions& options = tuning.options;
  if (options.precision != Precision::fp16 || options.arithmetic != Precision::fp16) return false;
  // The squares of a statistic would overflow, and Winograd's transforms would magnify the roundings.
  const bool is_plain_layer = stage.signature.starts_with("conv") || stage.signature.starts_with("matmul");
  if (!target.traits.has_half_arithmetic || !is_plain_layer || !stage.sums_products() || stage.is_in_fp32())
    return false;
  // A short sum waits for its fetches, and has too few terms for their roundings to even out.
  constexpr std::int64_t kFewestTerms = 32;
  if (!stage.loop || product_of(stage.loop->extents) < kFewestTerms) return false;
  const std::vector<const graph::Term*> loads = stage.loads();
  return std::all_of(loads.begin(), loads.end(), [&](const graph::Term* load) {
    const graph::NodePtr& source = stage.sources[load->value];
    if ((load->variables & graph::kLoopVariables) == 0 || source->type == DataType::float16) return true;
    // The products of a quantised layer's steps are whole numbers, which halves would round.
    return is_halved(*source) && !source->fits_halves && !(has_host_values(*source) && fold(source)->overflow_halves());
  });
}

bool Compilation::is_halved(const graph::Node& node) const {
  if (node.fits_halves) return true;
  return tuning.options.precision == Precision::fp16 && is_worth_halving(node) && exact.count(&node) == 0;
}

}  // namespace gltensor::compiler
