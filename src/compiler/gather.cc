// The graph pass that gathers small intermediates in arenas, where the driver has texture barriers.
#include <algorithm>
#include <numeric>

#include "compiler/compilation.h"

namespace gltensor::compiler {
namespace {

using graph::Node;
using graph::NodePtr;
using graph::Stage;

template <class T>
void reorder(std::vector<T>& items, const std::vector<std::size_t>& order) {
  std::vector<T> ordered;
  ordered.reserve(items.size());
  for (const std::size_t index : order) ordered.push_back(std::move(items[index]));
  items = std::move(ordered);
}

/// The same tiles in fewer rows, since tensors of like shapes waste less of an arena.
Layout squarer(Layout layout) {
  const auto is_tall = [&] { return layout.extent().height > 4 * layout.extent().width; };
  while (layout.is_atlas && layout.down % 2 == 0 && is_tall()) {
    layout.across *= 2;
    layout.down /= 2;
  }
  return layout;
}

class Gatherer {
 public:
  explicit Gatherer(Compilation& compilation) : compilation_(compilation), stages_(compilation.stages) {}

  void run() {
    for (std::size_t i = 0; i < stages_.size(); ++i)
      times_[stages_[i].output.get()] = compilation_.methods[i].estimate.time;
    const std::vector<std::size_t> order = order_by_level();
    reorder(stages_, order);
    reorder(compilation_.variants, order);
    reorder(compilation_.methods, order);
    let_places();
    add_barriers();
  }

 private:
  /// A larger one would take much room, or has a pass that is long beside a change of framebuffer.
  [[nodiscard]] bool is_small(const Stage& stage) const {
    constexpr std::int64_t kMostCells = 32768;
    constexpr double kLongest = 12;  // in such changes
    const Layout& layout = compilation_.layouts.at(stage.output.get());
    return layout.pages == 1 && std::int64_t{layout.extent().width} * layout.extent().height <= kMostCells &&
           times_.at(stage.output.get()) <= kLongest * compilation_.target.traits.costs.pass;
  }

  /// The stages of a level need nothing of each other. Each takes the next stage, and any small one not far behind it
  /// that is ready; going further would keep many results waiting.
  std::vector<std::size_t> order_by_level() {
    constexpr std::size_t kReach = 48;
    std::unordered_set<const Node*> waiting;
    for (const Stage& stage : stages_) waiting.insert(stage.output.get());
    const auto is_waiting = [&](const NodePtr& node) { return waiting.count(node.get()) != 0; };
    std::vector<std::size_t> order;
    for (std::size_t next = 0, level = 0; next < stages_.size(); ++next) {
      if (!is_waiting(stages_[next].output)) continue;
      const std::size_t first = order.size();
      for (std::size_t i = next; i < std::min(next + kReach, stages_.size()); ++i) {
        const Stage& stage = stages_[i];
        if (is_waiting(stage.output) && (i == next || is_small(stage)) &&
            std::none_of(stage.sources.begin(), stage.sources.end(), is_waiting)) {
          order.push_back(i);
        }
      }
      // Those that draw to one texture go together.
      std::stable_sort(order.begin() + static_cast<std::ptrdiff_t>(first), order.end(),
                       [&](std::size_t a, std::size_t b) { return target_of(stages_[a]) < target_of(stages_[b]); });
      for (std::size_t i = first; i < order.size(); ++i) waiting.erase(stages_[order[i]].output.get());
      levels_.resize(order.size(), level++);
    }
    return order;
  }

  /// The storage of the arena that a stage would draw to, if it may draw to one.
  [[nodiscard]] std::optional<StorageType> target_of(const Stage& stage) const {
    const bool is_seen_outside = stage.stop == graph::Stop::output || stage.stop == graph::Stop::is_filter ||
                                 stage.stop == graph::Stop::read_by_filter;
    if (is_seen_outside || !is_small(stage)) return std::nullopt;
    return compilation_.storage_of(*stage.output);
  }

  void let_places() {
    std::unordered_map<const Node*, std::size_t> last_levels;
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      for (const NodePtr& source : stages_[i].sources) last_levels[source.get()] = levels_[i];
    }
    std::vector<Arena>& arenas = compilation_.arenas;
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      const std::optional<StorageType> storage = target_of(stages_[i]);
      if (!storage) continue;
      auto arena = std::find_if(arenas.begin(), arenas.end(), [&](const Arena& a) { return a.storage() == storage; });
      if (arena == arenas.end())
        arena = arenas.emplace(arena, *storage, compilation_.target.capabilities.max_texture_size);
      const Node* output = stages_[i].output.get();
      Layout& layout = compilation_.layouts.at(output);
      const Layout square = squarer(layout);
      if (const std::optional<Rect> place = arena->let(square.extent(), levels_[i], last_levels[output])) {
        layout = square;
        layout.corner = {place->x, place->y, static_cast<int>(arena - arenas.begin())};
      }
    }
  }

  /// One in each level is enough, and none is needed for a pass that GL orders by itself: one that draws elsewhere, or
  /// that has changed the framebuffer and does not read it.
  void add_barriers() {
    const auto arena_of = [&](const NodePtr& node) {
      const auto layout = compilation_.layouts.find(node.get());
      return layout != compilation_.layouts.end() && layout->second.corner ? layout->second.corner->arena : -1;
    };
    std::optional<std::size_t> fenced_level;
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      const int arena = arena_of(stages_[i].output);
      const auto is_there = [&](const NodePtr& node) { return arena_of(node) == arena; };
      const bool may_meet = i == 0 || is_there(stages_[i - 1].output) ||
                            std::any_of(stages_[i].sources.begin(), stages_[i].sources.end(), is_there);
      if (arena >= 0 && may_meet && std::exchange(fenced_level, levels_[i]) != levels_[i])
        compilation_.methods[i].follows_barrier = true;
    }
  }

  Compilation& compilation_;
  std::vector<Stage>& stages_;
  std::unordered_map<const Node*, double> times_;
  std::vector<std::size_t> levels_;  // of each stage, once they are in order
};

}  // namespace

void gather_in_arenas(Compilation& compilation) {
  if (compilation.target.traits.has_cheap_barriers && compilation.graph.repeated) Gatherer(compilation).run();
}

}  // namespace gltensor::compiler
