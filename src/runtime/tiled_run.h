// One run of a graph in tiles. It holds the GPU memory of one kind of tile at a time, and needs the context current.
#pragma once

#include <map>

#include "compiler/tiling.h"
#include "runtime/whole_plan.h"

namespace gltensor::runtime {

class TiledRun {
 public:
  /// `tiling` must outlive it. `inputs` has a tensor for each of the whole graph's placeholders. Without a
  /// `joiner`, the tiles' results go to the host.
  TiledRun(gl::Device& device, const compiler::Tiling& tiling, compiler::Tuning tuning,
           std::vector<graph::NodePtr> inputs, const Evaluator* joiner);
  TiledRun(const TiledRun&) = delete;
  TiledRun& operator=(const TiledRun&) = delete;
  ~TiledRun() { leave_kind(); }

  /// Draws up to `work`, and returns whether all is drawn. It waits for each tile that goes to the host.
  bool advance(std::int64_t work, const Executable::PassRunner& runner = {});
  [[nodiscard]] graph::NodePtr output(std::size_t output) const { return outputs_[output]; }

 private:
  using Pieces = std::map<graph::Sizes, graph::NodePtr>;  // by their starts

  void begin_tile();
  void end_tile();
  void leave_kind();
  void join_tiles();

  gl::Device& device_;
  const compiler::Tiling& tiling_;
  compiler::Tuning tuning_;
  std::vector<graph::NodePtr> inputs_;
  const Evaluator* joiner_;  // null if they go to the host
  std::size_t kind_ = 0;
  std::size_t tile_ = 0;
  std::optional<WholePlan> plan_;
  std::optional<Executable::Run> run_;
  std::int64_t work_left_ = 0;  // of the tile
  // For each output, one or the other.
  std::vector<Pieces> on_gpu_;
  std::vector<HostData> on_host_;
  std::vector<graph::NodePtr> outputs_;
};

}  // namespace gltensor::runtime
