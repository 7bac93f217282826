#include "runtime/tiled_run.h"

#include <algorithm>

#include "gl/resources/buffer.h"
#include "runtime/upload.h"

namespace gltensor::runtime {

using graph::NodePtr;

TiledRun::TiledRun(gl::Device& device, const compiler::Tiling& tiling, compiler::Tuning tuning,
                   std::vector<NodePtr> inputs, const Evaluator* joiner)
    : device_(device),
      tiling_(tiling),
      tuning_(std::move(tuning)),
      inputs_(std::move(inputs)),
      joiner_(tiling.joins_on_gpu ? joiner : nullptr) {
  for (const compiler::Port& output : tiling.outputs) {
    if (joiner_) on_gpu_.emplace_back();
    if (!joiner_) on_host_.emplace_back(output.type, output.shape.elements());
  }
}

bool TiledRun::advance(std::int64_t work, const Executable::PassRunner& runner) {
  do {
    if (!run_) begin_tile();
    const bool is_drawn = run_->advance(work, runner);
    const std::int64_t used = std::clamp<std::int64_t>(work, 0, work_left_);
    work_left_ -= used;
    work -= used;
    if (!is_drawn) return false;
    end_tile();
  } while (work > 0 && kind_ < tiling_.kinds.size());
  if (kind_ < tiling_.kinds.size()) return false;
  join_tiles();
  return true;
}

void TiledRun::begin_tile() {
  const compiler::Tiling::Kind& kind = tiling_.kinds[kind_];
  if (!plan_) {
    // What the context keeps for reuse is of other sizes.
    device_.service<TexturePool>().release();
    device_.service<gl::PixelBuffers>().release();
    plan_.emplace(device_, kind.blueprint, tuning_);
  }
  std::vector<NodePtr> given;
  std::vector<graph::Box> boxes;
  for (const auto& [input, leaf, box] : kind.tiles[tile_].feeds) {
    given.push_back(input ? inputs_[*input] : leaf);
    boxes.push_back(box);
  }
  run_.emplace(plan_->start(given, boxes));
  work_left_ = 0;
  for (const compiler::Blueprint::Pass& pass : kind.blueprint.passes) work_left_ += pass.work();
}

void TiledRun::end_tile() {
  const std::vector<compiler::Tiling::Tile>& tiles = tiling_.kinds[kind_].tiles;
  for (std::size_t i = 0; i < tiling_.outputs.size(); ++i) {
    const graph::Box& box = tiles[tile_].outputs[i];
    if (!joiner_) {
      put_values(download(*run_->output(i)), box, tiling_.outputs[i].shape, on_host_[i]);
    } else if (NodePtr& piece = on_gpu_[i][box.start]; !piece) {
      piece = run_->output(i);
    }
  }
  run_.reset();
  if (++tile_ < tiles.size()) return;
  leave_kind();
  tile_ = 0;
  ++kind_;
}

void TiledRun::leave_kind() {
  run_.reset();
  if (!plan_) return;
  plan_.reset();
  drop_uploads(device_, tiling_.kinds[kind_].blueprint);
}

void TiledRun::join_tiles() {
  for (HostData& values : on_host_) {
    const compiler::Port& wanted = tiling_.outputs[outputs_.size()];
    outputs_.push_back(graph::data_on(device_.shared_from_this(), wanted.shape, wanted.type,
                                      {std::make_shared<graph::Values>(std::move(values))}));
  }
  device_.service<TexturePool>().release();
  for (Pieces& pieces : on_gpu_) {
    outputs_.push_back(joiner_->join(pieces));
    pieces.clear();
  }
}

}  // namespace gltensor::runtime
