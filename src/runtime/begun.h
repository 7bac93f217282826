#pragma once

#include "runtime/evaluate.h"
#include "runtime/tiled_run.h"

namespace gltensor::runtime {

/// A run in progress: of the whole graph, of its tiles, or of nothing if all its outputs are constants.
struct Begun {
  std::optional<Executable::Run> whole{};
  std::unique_ptr<TiledRun> tiled{};
  std::vector<TexturePtr> destinations{};  ///< For the tiles, once they are joined.

  explicit operator bool() const { return whole || tiled; }
  [[nodiscard]] graph::NodePtr output(std::size_t index) const {
    return whole ? whole->output(index) : tiled->output(index);
  }

  bool advance(std::int64_t work, const Executable::PassRunner& runner = {}) {
    if (!tiled) return !whole || whole->advance(work, runner);
    if (!tiled->advance(work, runner)) return false;
    for (std::size_t i = 0; i < destinations.size(); ++i)
      evaluate(destinations[i]->device(), {tiled->output(i)}, {}, {}, {destinations[i]});
    return true;
  }
};

}  // namespace gltensor::runtime
