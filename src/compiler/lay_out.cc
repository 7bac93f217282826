// The graph pass that chooses how each stage runs, and how each tensor lies in its texture.
#include <set>
#include <tuple>
#include <unordered_map>

#include "compiler/byte_weights.h"
#include "compiler/compilation.h"
#include "core/format.h"

namespace gltensor::compiler {
namespace {

using graph::Node;
using graph::Stage;

class MethodChooser {
 public:
  MethodChooser(Compilation& compilation, const LaneAxes& lane_axes)
      : compilation_(compilation), stages_(compilation.stages), lane_axes_(lane_axes) {}

  void run() {
    for (const auto& [node, layout] : compilation_.layouts) pixels_[node] = layout.cell.pixels;
    for (const Stage& stage : stages_) ++twins_[stage.signature];
    for (std::size_t i = 0; i < stages_.size(); ++i) choose(i);
    // From the last back, since a stage that takes a cell then reads its own sources by cells.
    for (std::size_t i = stages_.size(); i-- > 0;) {
      if (!stages_[i].loop && stages_[i].blocking.lanes < 0) suit_readers(*stages_[i].output, i);
    }
    // An image has too few channels to gain, and is the likeliest to be on the GPU already, in the plain layout.
    for (const graph::NodePtr& input : compilation_.graph.inputs) {
      if (input->shape.rank() == 4 && input->shape[1] > kLanes) suit_readers(*input, std::nullopt);
    }
    for (std::size_t i = 0; i < stages_.size(); ++i) compilation_.methods[i].estimate.time = time_of(i);
  }

 private:
  [[nodiscard]] Texels texels_of(const Stage& stage) const {
    Texels texels = compilation_.texels_of(stage, lane_axes_);
    for (std::size_t i = 0; i < stage.sources.size(); ++i) {
      const auto known = pixels_.find(stage.sources[i].get());
      if (known != pixels_.end() && is_image(*known->first)) texels.sources[i].pixels = known->second;
    }
    return texels;
  }

  [[nodiscard]] bool is_image(const Node& node) const { return node.shape.rank() == 4 && lane_axes_.at(&node) == 1; }

  /// Stages of one kind, with the same method, are likely to share a program.
  [[nodiscard]] std::string kind_of(const Stage& stage) const {
    std::string kind = text("{} {}", stage.name(), stage.formula.terms.size());
    for (const graph::NodePtr& source : stage.sources) {
      if (const auto cell = cells_.find(source.get()); cell != cells_.end())
        kind += text(" {}x{}", cell->second.pixels, cell->second.slices);
    }
    return kind;
  }

  void choose(std::size_t index) {
    const Stage& stage = stages_[index];
    const Tuning& tuning = compilation_.tuning;
    const Variant*& variant = variants_[stage.signature];
    if (!variant) variant = tuning.variant_of ? &tuning.variant_of(stage.signature) : kVariants.data();
    compilation_.variants.push_back(variant);
    const std::string kind = kind_of(stage);
    const auto surcharge = [&](const Method& method) {
      const bool is_new =
          programs_.count({kind, method.cell.pixels, method.cell.slices, method.block.has_value()}) == 0;
      return is_new ? compilation_.price_of(method.estimate) / (stage.signature.empty() ? 1 : twins_[stage.signature])
                    : 0;
    };
    Method& method = compilation_.methods.emplace_back(
        choose_method(stage, texels_of(stage), compilation_.target, *variant, surcharge));
    programs_.insert({kind, method.cell.pixels, method.cell.slices, method.block.has_value()});
    cells_[stage.output.get()] = method.cell;
    // A block is of no use with a layout that the caller has fixed.
    if (method.output && !compilation_.layouts.emplace(stage.output.get(), *method.output).second) method = {};
    if (stage.loop) pixels_.emplace(stage.output.get(), stage.blocking.planes == 3 ? method.cell.pixels : 1);
    for (const graph::NodePtr& source : stage.sources) readers_[source.get()].push_back(index);
  }

  [[nodiscard]] double time_of(std::size_t stage) const {
    return estimate_of(stages_[stage], texels_of(stages_[stage]), compilation_.methods[stage], compilation_.target)
        .time;
  }

  /// Gives an image with no cell of its own that of its readers, if they would otherwise skip too many texels.
  void suit_readers(const Node& node, std::optional<std::size_t> writer) {
    constexpr double kClearWin = 0.95;
    if (readers_.count(&node) == 0 || !is_image(node) || pixels_.count(&node) != 0) return;
    const Target& target = compilation_.target;
    const auto time_with = [&](int pixels) {
      pixels_[&node] = pixels;
      double time = 0;
      if (writer) {
        stages_[*writer].blocking.planes = pixels > 1 ? 3 : -1;
        compilation_.methods[*writer].cell = {pixels, 1};
        time = time_of(*writer);
      }
      for (const std::size_t reader : readers_[&node]) time += time_of(reader);
      return time;
    };
    int best = 1;
    double least = time_with(1) * kClearWin;
    const int most = std::min(kLanes, target.most_planes(compilation_.texel_bytes(node)));
    for (int pixels = 2; pixels <= most; pixels *= 2) {
      if (const double time = time_with(pixels); time < least) std::tie(best, least) = std::pair(pixels, time);
    }
    time_with(best);
    if (!writer && best > 1)
      compilation_.layouts[&node] = choose_layout(node.shape, target.capabilities, {1, 3}, {best, 1});
  }

  Compilation& compilation_;
  std::vector<Stage>& stages_;
  const LaneAxes& lane_axes_;
  // Each is asked for once, since another process may change the tuning cache meanwhile.
  std::unordered_map<std::string, const Variant*> variants_{{"", kVariants.data()}};
  std::unordered_map<std::string, int> twins_;  // how many stages have each signature
  std::set<std::tuple<std::string, int, int, bool>> programs_;
  std::unordered_map<const Node*, CellShape> cells_;
  std::unordered_map<const Node*, int> pixels_;  // of the cells that are settled
  std::unordered_map<const Node*, std::vector<std::size_t>> readers_;
};

}  // namespace

void lay_out(Compilation& compilation) {
  const Capabilities& capabilities = compilation.target.capabilities;
  Layouts& layouts = compilation.layouts = compilation.fixed_layouts();
  const LaneAxes lane_axes = choose_lane_axes(compilation.stages, layouts, capabilities);
  MethodChooser(compilation, lane_axes).run();
  for (std::size_t i = 0; i < compilation.stages.size(); ++i) {
    if (!compilation.methods[i].block) pack_weights_as_bytes(compilation.stages[i], capabilities, layouts);
  }
  choose_layouts(compilation.stages, compilation.methods, lane_axes, capabilities, layouts);
}

}  // namespace gltensor::compiler
