#include "compiler/layout_choice.h"

#include <algorithm>
#include <unordered_set>

#include "graph/fold.h"

namespace gltensor::compiler {
namespace {

using graph::Stage;

/// One row, for a list such as a bias. Nothing draws to it, so it need not be square.
std::optional<Layout> list_layout(const graph::Node& node, const Capabilities& capabilities) {
  const Shape& shape = node.shape;
  const auto* longest = std::max_element(shape.begin(), shape.end());
  const std::int64_t texels = ceil_div(shape.elements(), kLanes);
  if (!has_host_values(node) || shape.rank() == 0 || *longest != shape.elements() ||
      texels > capabilities.max_texture_size) {
    return std::nullopt;
  }
  return Layout{
      .shape = shape, .lane_axis = static_cast<int>(longest - shape.begin()), .across = static_cast<int>(texels)};
}

}  // namespace

void choose_layouts(const std::vector<Stage>& stages, const std::vector<Method>& methods, const LaneAxes& lane_axes,
                    const Capabilities& capabilities, Layouts& layouts) {
  // The fragments of a bank take neighbouring pixels, which an atlas has side by side whatever the tensor's axes are.
  std::unordered_set<const graph::Node*> wants_atlas;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    if (stages[i].blocking.pixels > 0 && stages[i].blocking.lanes >= 0) wants_atlas.insert(stages[i].output.get());
    for (const graph::Term* load : methods[i].block ? stages[i].loads() : std::vector<const graph::Term*>()) {
      if (load->variables & graph::kLoopVariables) wants_atlas.insert(stages[i].sources[load->value].get());
    }
  }
  const auto assign = [&](const graph::Node& node, int plane_axis = -1, CellShape cell = {}) {
    if (layouts.count(&node) != 0) return;
    const graph::Blocking blocking{lane_axes.at(&node), plane_axis};
    std::optional<Layout> atlas;
    if (wants_atlas.count(&node) != 0 && blocking.lanes >= 0 && !is_picture(node.shape, capabilities))
      atlas = atlas_layout(node.shape, capabilities, blocking, cell);
    layouts[&node] = atlas ? *atlas : choose_layout(node.shape, capabilities, blocking, cell);
  };
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const Stage& stage = stages[i];
    assign(*stage.output, stage.blocking.planes, methods[i].cell);
    if (const auto weights = find_weights(stage)) {
      const graph::Node& source = *stage.sources[weights->source];
      if (const auto rows = row_layout(source.shape, capabilities, weights->lane_axis)) layouts.emplace(&source, *rows);
    }
    for (const graph::NodePtr& source : stage.sources) {
      if (const auto row = list_layout(*source, capabilities)) layouts.emplace(source.get(), *row);
      assign(*source);
    }
  }
}

}  // namespace gltensor::compiler
