#include "compiler/tiling.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/format.h"
#include "graph/rewrite.h"

namespace gltensor::compiler {
namespace {

using graph::Box;
using graph::Node;
using graph::NodePtr;
using Pair = std::array<std::int64_t, 2>;

/// Cuts each output along its two longest axes, at the same fractions of them.
class Grid {
 public:
  Grid(const Graph& graph, const std::vector<NodePtr>& outputs, std::int64_t tiles) {
    for (const NodePtr& output : outputs) outputs_.push_back({output->shape, long_axes(output->shape)});
    const auto is_smaller = [](const Output& a, const Output& b) { return a.shape.elements() < b.shape.elements(); };
    const Output& largest = *std::max_element(outputs_.begin(), outputs_.end(), is_smaller);
    // Squares have the least overlap.
    const double ratio = static_cast<double>(largest.side(0)) / static_cast<double>(largest.side(1));
    const std::int64_t rows =
        std::clamp<std::int64_t>(std::llround(std::sqrt(static_cast<double>(tiles) * ratio)), 1, tiles);
    const Pair wanted{rows, ceil_div(tiles, rows)};
    for (const int direction : {0, 1}) cut(graph, direction, wanted[direction]);
  }

  [[nodiscard]] const Pair& counts() const { return counts_; }

  /// An output that has ended before a tile gives it its last element again.
  [[nodiscard]] std::vector<Box> boxes_of(const Pair& tile) const {
    std::vector<Box> boxes;
    for (const Output& output : outputs_) {
      Box& box = boxes.emplace_back(Box::all_of(output.shape));
      for (const int direction : {0, 1}) {
        const int axis = output.axes[direction];
        if (axis < 0) continue;
        box.start[axis] = std::min(tile[direction] * output.steps[direction], output.shape[axis] - 1);
        box.size[axis] = std::min(output.steps[direction], output.shape[axis] - box.start[axis]);
      }
    }
    return boxes;
  }

 private:
  struct Output {
    Shape shape;
    std::array<int, 2> axes;  ///< In order, or -1.
    Pair steps{};

    [[nodiscard]] std::int64_t side(int direction) const { return axes[direction] < 0 ? 1 : shape[axes[direction]]; }
  };

  static std::array<int, 2> long_axes(const Shape& shape) {
    std::vector<int> axes(shape.rank());
    std::iota(axes.rbegin(), axes.rend(), 0);
    std::stable_sort(axes.begin(), axes.end(), [&](int a, int b) { return shape[a] > shape[b]; });
    axes.resize(2, -1);
    return {std::min(axes[0], axes[1]), std::max(axes[0], axes[1])};
  }

  /// Tiles are alike if they start at whole pixels of every layer. So where the tensors' sides are multiples of one
  /// length, a step is a round number of that length's units.
  void cut(const Graph& graph, int direction, std::int64_t wanted) {
    constexpr std::uint64_t kLongestStride = 64;
    std::int64_t units = 0;
    for (const Output& output : outputs_) units = std::gcd(units, output.side(direction));
    for (const NodePtr& input : graph.inputs) {
      const std::int64_t common = std::gcd(units, Output{input->shape, long_axes(input->shape)}.side(direction));
      if (common >= 2 * wanted) units = common;
    }
    const std::int64_t least = ceil_div(units, wanted);
    const auto stride =
        static_cast<std::int64_t>(std::min(std::bit_floor(std::uint64_t{1} + least / 4), kLongestStride));
    for (Output& output : outputs_) {
      const std::int64_t side = output.side(direction);
      output.steps[direction] = units >= wanted ? side / units * round_up(least, stride) : ceil_div(side, wanted);
      counts_[direction] = std::max(counts_[direction], ceil_div(side, output.steps[direction]));
    }
  }

  std::vector<Output> outputs_;
  Pair counts_{1, 1};
};

std::size_t bytes_at_most(const Blueprint& blueprint) {
  return blueprint.gpu_bytes() + (blueprint.prelude ? bytes_at_most(*blueprint.prelude) : 0);
}

/// With a buffer for each transfer, in which a texel may take four floats, and a texture to make each input from.
std::size_t bytes_of_tile(const Blueprint& blueprint) {
  constexpr std::size_t kWidestTexel = 16;
  std::size_t bytes = bytes_at_most(blueprint);
  for (const Blueprint::Texture& texture : blueprint.textures) {
    if (std::holds_alternative<Blueprint::Input>(texture.contents)) bytes += texture.bytes() * 3;
    if (std::holds_alternative<Blueprint::Output>(texture.contents)) bytes += texture.extent.texels() * kWidestTexel;
  }
  return bytes;
}

double work_of(const Blueprint& blueprint) {
  double work = 0;
  for (const Blueprint::Pass& pass : blueprint.passes) work += static_cast<double>(pass.work());
  return work;
}

class Tiler {
 public:
  Tiler(const Graph& graph, const Target& target, const Tuning& tuning)
      : graph_(graph), target_(target), tuning_(tuning), budget_(tuning.options.max_bytes) {}

  std::variant<Blueprint, Tiling> run() {
    std::optional<Blueprint> whole = try_to_compile(graph_);
    if (whole && bytes_at_most(*whole) <= budget_) return std::move(*whole);
    if (whole) std::tie(least_bytes_, least_work_) = std::pair(bytes_at_most(*whole), work_of(*whole));
    whole.reset();
    outputs_ = graph::rewrite(graph_.outputs);
    // The tiles' results, their rows and the whole.
    const std::size_t joining = 3 * bytes_of_outputs();
    std::optional<Tiling> tiling = joining <= budget_ / 2 ? search(budget_ - joining) : std::nullopt;
    if (tiling) std::tie(tiling->joins_on_gpu, tiling->gpu_bytes) = std::pair(true, tiling->gpu_bytes + joining);
    if (!tiling) tiling = search(budget_);
    if (tiling) return std::move(*tiling);
    if (best_grid_) tiling = tile(*best_grid_);
    if (tiling) least_bytes_ = std::min(least_bytes_, tiling->gpu_bytes);
    if (least_bytes_ == SIZE_MAX) std::rethrow_exception(refusal_);
    fail(ErrorCode::limit_exceeded, "it needs {} bytes of GPU memory ({:.1f} MB), even in tiles; the budget is {}",
         least_bytes_, std::ceil(static_cast<double>(least_bytes_) / 1e5) / 10, budget_);
  }

 private:
  /// Nothing if it is past the device's limits, as its tiles may not be.
  std::optional<Blueprint> try_to_compile(const Graph& graph) {
    try {
      return compile(graph, target_, tuning_);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::limit_exceeded) throw;
      if (!refusal_) refusal_ = std::current_exception();
      return std::nullopt;
    }
  }

  /// As floats, in texels that are half full.
  [[nodiscard]] std::size_t bytes_of_outputs() const {
    std::size_t bytes = 0;
    for (const NodePtr& output : outputs_)
      bytes += output->shape.elements() * 2 * std::max(size_of(output->type), sizeof(float));
    return bytes;
  }

  /// Tries ever smaller tiles, until their overlaps make up nearly all the work.
  std::optional<Tiling> search(std::size_t budget) {
    constexpr std::int64_t kMostTiles = 4096;
    constexpr double kMostRepeats = 6;
    std::size_t least = SIZE_MAX;
    Pair tried{1, 1};
    for (std::int64_t tiles = 2; tiles <= kMostTiles; tiles += ceil_div(tiles, 4)) {
      const Grid grid(graph_, outputs_, tiles);
      if (std::exchange(tried, grid.counts()) == grid.counts()) continue;
      const std::optional<Blueprint> middle = try_to_compile(cut(grid, middle_of(grid)).graph);
      if (!middle) continue;
      const double work = work_of(*middle) * static_cast<double>(tried[0] * tried[1]);
      least_work_ = std::min(least_work_, work);
      if (work > kMostRepeats * least_work_) break;
      const std::size_t bytes = bytes_of_tile(*middle);
      if (bytes < least) best_grid_ = grid;
      least = std::min(least, bytes);
      if (bytes > budget) continue;
      if (std::optional<Tiling> tiling = tile(grid); tiling && tiling->gpu_bytes <= budget) return tiling;
    }
    return std::nullopt;
  }

  static Pair middle_of(const Grid& grid) { return {(grid.counts()[0] - 1) / 2, (grid.counts()[1] - 1) / 2}; }

  struct Cut {
    Graph graph{.repeated = true};
    Tiling::Tile tile{};
    std::vector<graph::Part::Step> steps{};
  };

  [[nodiscard]] Cut cut(const Grid& grid, const Pair& place) const {
    Cut made{.tile = {.feeds = {}, .outputs = grid.boxes_of(place)}};
    const auto is_leaf = [&](const Node& node) {
      return node.inputs.empty() || (graph_.repeated ? !node.varies : node.is_constant());
    };
    const auto supply = [&](const NodePtr& leaf, const Box& box) -> NodePtr {
      const auto input = std::make_shared<Node>("input", Shape(box.size), leaf->type, graph::Placeholder{});
      input->device = leaf->device;
      input->keeps_fp32 = leaf->keeps_fp32 || leaf->is_constant();
      const auto whole = std::find(graph_.inputs.begin(), graph_.inputs.end(), leaf);
      if (whole == graph_.inputs.end()) made.tile.feeds.push_back({std::nullopt, leaf, box});
      if (whole != graph_.inputs.end()) made.tile.feeds.push_back({whole - graph_.inputs.begin(), nullptr, box});
      return made.graph.inputs.emplace_back(input);
    };
    graph::Part part = part_of(outputs_, made.tile.outputs, {is_leaf, supply});
    made.graph.outputs = std::move(part.outputs);
    made.steps = std::move(part.steps);
    return made;
  }

  std::optional<Tiling> tile(const Grid& grid) {
    Tiling tiling;
    for (const NodePtr& output : outputs_) tiling.outputs.push_back({output->shape, output->type});
    std::vector<std::vector<graph::Part::Step>> steps;  // of each kind
    const auto [rows, columns] = grid.counts();
    const std::int64_t middle = middle_of(grid)[0] * columns + middle_of(grid)[1];
    for (std::int64_t i = middle; i < middle + rows * columns; ++i) {
      Cut made = cut(grid, {i / columns % rows, i % columns});
      const auto kind = std::find(steps.begin(), steps.end(), made.steps) - steps.begin();
      if (kind == std::ssize(steps)) {
        std::optional<Blueprint> blueprint = try_to_compile(made.graph);
        if (!blueprint) return std::nullopt;
        tiling.gpu_bytes = std::max(tiling.gpu_bytes, bytes_of_tile(*blueprint));
        tiling.kinds.push_back({std::move(made.graph), std::move(*blueprint), {}});
        steps.push_back(std::move(made.steps));
      }
      tiling.kinds[kind].tiles.push_back(std::move(made.tile));
    }
    return tiling;
  }

  const Graph& graph_;
  const Target& target_;
  const Tuning& tuning_;
  std::size_t budget_;
  std::vector<NodePtr> outputs_;  // rewritten, since a part keeps few of the meanings that the rules go by
  std::exception_ptr refusal_;
  std::optional<Grid> best_grid_;
  std::size_t least_bytes_ = SIZE_MAX;
  double least_work_ = HUGE_VAL;
};

}  // namespace

std::variant<Blueprint, Tiling> compile_within_budget(const Graph& graph, const Target& target, const Tuning& tuning) {
  if (tuning.options.max_bytes == 0) return compile(graph, target, tuning);
  return Tiler(graph, target, tuning).run();
}

}  // namespace gltensor::compiler
