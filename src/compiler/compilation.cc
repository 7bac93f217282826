#include "compiler/compilation.h"

#include <algorithm>

namespace gltensor::compiler {

int Compilation::most_sources() const { return std::min(target.capabilities.max_inputs, 16); }

double Compilation::price_of(const Estimate& program) const {
  constexpr double kShareOfRun = 0.004;
  constexpr double kUsualLength = 600;
  return std::max(target.traits.costs.program, kShareOfRun * least_time) * (0.5 + 0.5 * program.length / kUsualLength);
}

StorageType Compilation::storage_of(const graph::Node& node) const {
  return storage_for(layouts.at(&node), node.type, is_halved(node), target.capabilities);
}

Layouts Compilation::fixed_layouts() const {
  Layouts fixed;
  for (std::size_t i = 0; i < graph.layouts.size(); ++i) {
    if (const auto& layout = graph.layouts[i]) fixed[graph.outputs[i].get()] = *layout;
  }
  for (const graph::Stage& stage : stages) {
    const bool is_filter = stage.output->as<graph::UserFilter>() != nullptr;
    if (is_filter) fixed[stage.output.get()] = picture_layout(stage.output->shape);
    for (const graph::NodePtr& source : stage.sources) {
      if (is_filter) fixed.emplace(source.get(), picture_layout(source->shape));
      if (const auto* data = source->as<graph::Data>(); data && data->layout) fixed[source.get()] = *data->layout;
    }
  }
  return fixed;
}

int Compilation::texel_bytes(const graph::Node& node) const {
  return kLanes * (is_halved(node) ? 2 : std::min(static_cast<int>(size_of(node.type)), 4));
}

Texels Compilation::texels_of(const graph::Stage& stage, const LaneAxes& lane_axes) const {
  const auto texel_of = [&](const graph::Node& node) { return Texel{lane_axes.at(&node), texel_bytes(node)}; };
  Texels texels{{}, texel_of(*stage.output), multiplies_halves(stage)};
  for (const graph::NodePtr& source : stage.sources) texels.sources.push_back(texel_of(*source));
  return texels;
}

}  // namespace gltensor::compiler
