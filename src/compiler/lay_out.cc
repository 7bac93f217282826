// The graph pass that chooses how each stage runs, and how each tensor lies in its texture.
#include <unordered_map>

#include "compiler/compilation.h"

namespace gltensor::compiler {
namespace {

void choose_methods(Compilation& compilation) {
  const Tuning& tuning = compilation.tuning;
  // Each is asked for once, since another process may change the tuning cache meanwhile.
  std::unordered_map<std::string, const Variant*> by_signature{{"", kVariants.data()}};
  for (const graph::Stage& stage : compilation.stages) {
    const Variant*& variant = by_signature[stage.signature];
    if (!variant) variant = tuning.variant_of ? &tuning.variant_of(stage.signature) : kVariants.data();
    compilation.variants.push_back(variant);
    compilation.methods.push_back(
        choose_method(stage, *variant, tuning.options.precision == Precision::fp16, compilation.target));
  }
}

/// Those that the caller, a block, a user's filter or an existing texture leaves no choice in.
void fix_layouts(Compilation& compilation) {
  Layouts& layouts = compilation.layouts;
  for (std::size_t i = 0; i < compilation.graph.layouts.size(); ++i) {
    if (const auto& layout = compilation.graph.layouts[i]) layouts[compilation.graph.outputs[i].get()] = *layout;
  }
  for (std::size_t i = 0; i < compilation.stages.size(); ++i) {
    const graph::Node* output = compilation.stages[i].output.get();
    Method& method = compilation.methods[i];
    // A block is of no use with a layout that the caller has fixed.
    if (method.output && !layouts.emplace(output, *method.output).second) method = {};
    if (output->as<graph::UserFilter>()) layouts[output] = picture_layout(output->shape);
    for (const graph::NodePtr& source : compilation.stages[i].sources) {
      if (const auto* data = source->as<graph::Data>(); data && data->layout) layouts[source.get()] = *data->layout;
    }
  }
}

}  // namespace

void lay_out(Compilation& compilation) {
  choose_methods(compilation);
  fix_layouts(compilation);
  choose_layouts(compilation.stages, compilation.methods, compilation.target.capabilities, compilation.layouts);
}

}  // namespace gltensor::compiler
