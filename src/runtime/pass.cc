#include "runtime/pass.h"

#include <algorithm>
#include <utility>

#include "runtime/texture_pool.h"

namespace gltensor::runtime {

/// Gives the sources the sampling that the pass wants, for as long as this lives.
class Pass::SamplingOverride {
 public:
  explicit SamplingOverride(Pass& pass) : pass_(pass) {
    for (auto& [texture, own] : pass.sources_) own = texture->sampling();
    for (const auto& [texture, own] : pass.sources_) {
      if (own != pass.call_.sampling) texture->set_sampling(pass.call_.sampling);
    }
  }
  SamplingOverride(const SamplingOverride&) = delete;
  SamplingOverride& operator=(const SamplingOverride&) = delete;
  // Its sampler exists already, so putting a mode back cannot fail.
  ~SamplingOverride() {
    for (const auto& [texture, own] : pass_.sources_) {
      if (own != pass_.call_.sampling) texture->set_sampling(own);
    }
  }

 private:
  Pass& pass_;
};

Pass::Pass(compiler::Blueprint::Pass spec, const compiler::Layout& output, FilterCall call,
           std::shared_ptr<const gl::Buffer> weights)
    : spec_(std::move(spec)),
      layout_(output),
      call_(std::move(call)),
      weights_(std::move(weights)),
      sources_(spec_.sources.size()),
      inputs_(call_.filter->source().slots().size()) {}

void Pass::set_source(std::size_t source, gl::Texture* texture) {
  inputs_[call_.slots[source]] = sources_[source].first = texture;
}

void Pass::set_output(gl::Texture& texture) {
  layers_.resize(layout_.corner ? texture.extent().layers : layout_.extent().layers);
  for (int layer = 0; layer < count_of(layers_); ++layer) layers_[layer] = {&texture, layer};
}

gl::Draw Pass::draw_of(const compiler::Launch& launch) {
  block_ = {weights(), launch.weights_offset};
  const std::span<const gl::Attachment> layers = layers_;
  const std::size_t planes = layout_.planes();
  return {inputs_, layers.subspan(launch.page * planes, layout_.first_layer() + planes), launch.region,
          std::span(&block_, weights_ ? 1 : 0), layers.first(layout_.corner ? layers.size() : 0)};
}

void Pass::submit() {
  const SamplingOverride sampling(*this);
  call_.filter->submit(draw_of(spec_.launches[0]));  // all its draws have one program
}

void Pass::prepare(bool for_good) {
  const SamplingOverride sampling(*this);
  for (const compiler::Launch& launch : spec_.launches) {
    if (launch.page == count_of(commands_)) commands_.push_back(call_.filter->prepare(draw_of(launch)));
  }
  if (!for_good) commands_.clear();
}

void Pass::begin() {
  gl::Texture& output = *layers_[0].texture;
  // An arena holds other tensors.
  if (!layout_.corner) poison(output);
  if (!call_.filter->source().covers_target()) output.clear({});
  if (spec_.follows_barrier) output.device().texture_barrier();
}

void Pass::make_room(std::int64_t work, Budget& budget) const {
  gl::Device& device = call_.filter->device();
  if (budget.drawn == budget.submitted || budget.drawn - budget.submitted + work <= device.traits().work_per_submission)
    return;
  device.flush();
  budget.submitted = budget.drawn;
}

bool Pass::run(Cursor& cursor, Budget& budget) {
  gl::Filter& filter = *call_.filter;
  if (cursor.launch == 0 && cursor.row == 0) {
    // A flush inside the pass would have a tile-based GPU store its targets and load them again.
    make_room(spec_.work(), budget);
    begin();
  }
  if (!spec_.constants.empty()) {
    filter.uniforms().set("constants", gl::ValueKind::unsigned_integer, spec_.constants.data(), spec_.constants.size());
  }
  const SamplingOverride sampling(*this);
  gl::Filter::Command found;
  for (int bound_page = -1; cursor.launch < spec_.launches.size(); cursor = {cursor.launch + 1, 0}) {
    const compiler::Launch& launch = spec_.launches[cursor.launch];
    // A user's filter may read `v_texCoord`, which spans what is drawn, so it is not cut.
    const int rows_together = spec_.filter ? launch.region.height : 1;
    const std::int64_t row_work = std::max<std::int64_t>(launch.work / launch.region.height, 1);
    const std::int64_t affordable = (std::max(budget.allowed, budget.drawn) - budget.drawn) / row_work;
    if (budget.drawn > 0 && affordable < rows_together) return false;
    const auto rows =
        static_cast<int>(std::clamp<std::int64_t>(affordable, rows_together, launch.region.height - cursor.row));
    make_room(rows * row_work, budget);
    gl::Draw draw = draw_of(launch);
    draw.region = {launch.region.x, launch.region.y + cursor.row, launch.region.width, rows};
    draw.starts_afresh = !layout_.corner && cursor.row == 0 &&
                         (cursor.launch == 0 || spec_.launches[cursor.launch - 1].page != launch.page);
    const gl::Filter::Command& command = commands_.empty() ? found : commands_[launch.page];
    if (std::exchange(bound_page, launch.page) == launch.page) {
      filter.run_again(command, draw);
    } else {
      if (layout_.pages > 1) filter.uniforms().set("page", gl::ValueKind::integer, &launch.page, 1);
      if (commands_.empty()) found = filter.prepare(draw);
      filter.run(command, draw);
    }
    budget.drawn += rows * row_work;
    cursor.row += rows;
    if (cursor.row < launch.region.height) return false;
  }
  return true;
}

}  // namespace gltensor::runtime
