#include "runtime/tiled_run.h"

#include <algorithm>

#include "gl/resources/buffer.h"
#include "runtime/evaluate.h"
#include "runtime/upload.h"

namespace gltensor::runtime {
namespace {

using graph::NodePtr;
using graph::Sizes;

/// Joins the pieces that start alike before `axis`. A piece that starts inside the one before it repeats its end.
template <class Iterator>
NodePtr joined_from(Iterator first, Iterator last, int axis) {
  if (std::next(first) == last) return first->second;
  std::vector<NodePtr> rows;
  for (std::int64_t end = 0; first != last;) {
    const std::int64_t start = first->first[axis];
    const Iterator next = std::find_if(first, last, [&](const auto& piece) { return piece.first[axis] != start; });
    if (start == end) end += rows.emplace_back(joined_from(first, next, axis + 1))->shape[axis];
    first = next;
  }
  return graph::joined(rows, axis);
}

}  // namespace

TiledRun::TiledRun(gl::Device& device, const compiler::Tiling& tiling, compiler::Tuning tuning,
                   std::vector<NodePtr> inputs)
    : device_(device), tiling_(tiling), tuning_(std::move(tuning)), inputs_(std::move(inputs)) {
  for (const NodePtr& output : tiling.outputs) {
    if (tiling.joins_on_gpu) on_gpu_.emplace_back();
    if (!tiling.joins_on_gpu) on_host_.emplace_back(output->type, output->shape.elements());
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
  for (const auto& [leaf, box] : kind.tiles[tile_].feeds) {
    const auto input = std::find(tiling_.inputs.begin(), tiling_.inputs.end(), leaf);
    given.push_back(cropped(input == tiling_.inputs.end() ? leaf : inputs_[input - tiling_.inputs.begin()], box));
  }
  run_.emplace(plan_->start(given));
  work_left_ = 0;
  for (const compiler::Blueprint::Pass& pass : kind.blueprint.passes) work_left_ += pass.work();
}

void TiledRun::end_tile() {
  const std::vector<compiler::Tiling::Tile>& tiles = tiling_.kinds[kind_].tiles;
  for (std::size_t i = 0; i < tiling_.outputs.size(); ++i) {
    const graph::Box& box = tiles[tile_].outputs[i];
    if (!tiling_.joins_on_gpu) {
      put_values(download(*run_->output(i)), box, tiling_.outputs[i]->shape, on_host_[i]);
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
    const graph::Node& wanted = *tiling_.outputs[outputs_.size()];
    const auto node = std::make_shared<graph::Node>("data", wanted.shape, wanted.type,
                                                    graph::Data{std::make_shared<graph::Values>(std::move(values))});
    node->move_to(device_.shared_from_this());
    outputs_.push_back(node);
  }
  device_.service<TexturePool>().release();
  for (Pieces& pieces : on_gpu_) {
    outputs_.push_back(evaluate(device_, {joined_from(pieces.begin(), pieces.end(), 0)}, {}, {})[0]);
    pieces.clear();
  }
}

}  // namespace gltensor::runtime
