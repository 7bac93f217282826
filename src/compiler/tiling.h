// A graph within `PlanOptions::max_bytes`: whole if it fits, and otherwise a tile of its outputs at a time.
#pragma once

#include <variant>
#include <vector>

#include "compiler/compile.h"
#include "graph/parts.h"

namespace gltensor::compiler {

struct Tiling {
  /// What one input of a tile holds.
  struct Feed {
    std::optional<std::size_t> input;  ///< Of the whole graph.
    graph::NodePtr leaf;               ///< Or else a tensor that depends on none.
    graph::Box box;
  };

  struct Tile {
    std::vector<Feed> feeds;
    std::vector<graph::Box> outputs;
  };

  /// Tiles that are computed alike. A network has nine kinds at most: the corners, the edges and the inside.
  struct Kind {
    Graph graph;  ///< A saved plan has none.
    Blueprint blueprint;
    std::vector<Tile> tiles;
  };

  std::vector<Port> outputs;
  std::vector<Kind> kinds;  ///< The middle tile's first.
  /// Whether there is room to join the tiles' results on the GPU. If not, they go to the host.
  bool joins_on_gpu = false;
  std::size_t gpu_bytes = 0;  ///< The most at any time, with the buffers of transfers.

  [[nodiscard]] std::size_t tiles() const {
    std::size_t count = 0;
    for (const Kind& kind : kinds) count += kind.tiles.size();
    return count;
  }
};

/// Throws as `compile` does, and `limit_exceeded`, with what it needs, if no tiles fit either.
std::variant<Blueprint, Tiling> compile_within_budget(const Graph& graph, const Target& target, const Tuning& tuning);

}  // namespace gltensor::compiler
