#include "runtime/segment_plan.h"

#include "graph/record.h"

namespace gltensor::runtime {

using graph::NodePtr;

void check_inputs(const std::vector<compiler::Port>& ports, const std::vector<NodePtr>& given) {
  if (given.size() != ports.size()) {
    fail(ErrorCode::invalid_argument, "run: the plan has {} inputs, but {} were given", ports.size(), given.size());
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (given[i]->shape == ports[i].shape && given[i]->type == ports[i].type) continue;
    fail(given[i]->shape == ports[i].shape ? ErrorCode::type_mismatch : ErrorCode::shape_mismatch,
         "run: input {} is {} {}, but the plan was compiled for {} {}", i, given[i]->shape, given[i]->type,
         ports[i].shape, ports[i].type);
  }
}

bool SegmentPlan::Run::advance(std::int64_t work, const Executable::PassRunner& runner) {
  return tiled_ ? tiled_->advance(work, runner) : !whole_ || whole_->advance(work, runner);
}

NodePtr SegmentPlan::Run::output(std::size_t output) const {
  const auto& [port, constant, index] = plan_.outputs()[output];
  if (constant) return graph::constant(port.shape, constant);
  return graph::reshaped(whole_ ? whole_->output(index) : tiled_->output(index), port.shape);
}

SegmentPlan::SegmentPlan(gl::Device* device, compiler::Segment segment, compiler::Tuning tuning,
                         const Evaluator* joiner)
    : device_(device), segment_(std::move(segment)), tuning_(std::move(tuning)), joiner_(joiner) {
  if (segment_.whole) whole_.emplace(*device, *segment_.whole, tuning_);
  segment_.whole.reset();
  for_each_pass([&](const auto& pass, const Shape& /*shape*/, const std::string& /*where*/) { work_ += pass.work(); });
}

bool SegmentPlan::draws_picture(std::size_t output) const {
  const auto& [port, constant, index] = outputs()[output];
  return whole_ && !constant && whole_->executable().output_layout(index) == compiler::picture_layout(port.shape);
}

SegmentPlan::Run SegmentPlan::start(const std::vector<NodePtr>& inputs, const std::vector<TexturePtr>& pictures) {
  check_inputs(segment_.inputs, inputs);
  for (const compiler::Segment::Indices& indices : segment_.indices) {
    if (const graph::ValuesPtr values = values_on_host(inputs[indices.input]))
      blame(text("run: input {}", indices.input), [&] { graph::check_indices(*values, indices.sizes); });
  }
  std::vector<TexturePtr> destinations;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    if (!pictures[i]) continue;
    destinations.resize(std::max(destinations.size(), outputs()[i].index + 1));
    destinations[outputs()[i].index] = pictures[i];
  }
  Run run(*this);
  if (whole_) run.whole_.emplace(whole_->start(inputs, {}, destinations));
  if (segment_.tiling) run.tiled_ = std::make_unique<TiledRun>(*device_, *segment_.tiling, tuning_, inputs, joiner_);
  return run;
}

void SegmentPlan::for_each_pass(
    const std::function<void(const compiler::Blueprint::Pass&, const Shape&, const std::string&)>& visit) const {
  if (whole_) {
    for (const Pass& pass : whole_->executable().passes()) visit(pass.spec(), pass.shape(), "");
  }
  if (!segment_.tiling) return;
  const std::size_t tiles = segment_.tiling->tiles();
  std::size_t tile = 0;
  for (const compiler::Tiling::Kind& kind : segment_.tiling->kinds) {
    for (std::size_t i = 0; i < kind.tiles.size(); ++i) {
      const std::string where = text(", in tile {} of {}", ++tile, tiles);
      for (const auto& pass : kind.blueprint.passes)
        visit(pass, kind.blueprint.tensors[pass.output].layout.shape, where);
    }
  }
}

std::size_t SegmentPlan::gpu_bytes() const {
  if (segment_.tiling) return segment_.tiling->gpu_bytes;
  return whole_ ? whole_->executable().gpu_bytes() : 0;
}

}  // namespace gltensor::runtime
