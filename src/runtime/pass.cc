#include "runtime/pass.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/integers.h"
#include "runtime/caches.h"

namespace gltensor::runtime {
namespace {

// A guess, for each texel of a user's filter.
constexpr std::int64_t kFilterWork = 64;

/// Gives textures the sampling that one pass wants, for as long as this lives.
class SamplingOverride {
 public:
  SamplingOverride(const Pass::Sources& textures, const gl::Sampling& sampling) {
    for (gl::Texture* texture : textures) {
      if (texture->sampling() == sampling) continue;
      before_.emplace_back(texture, texture->sampling());
      texture->set_sampling(sampling);
    }
  }
  SamplingOverride(const SamplingOverride&) = delete;
  SamplingOverride& operator=(const SamplingOverride&) = delete;
  // Its sampler exists already, so putting a mode back cannot fail.
  ~SamplingOverride() {
    for (const auto& [texture, sampling] : before_) texture->set_sampling(sampling);
  }

 private:
  std::vector<std::pair<gl::Texture*, gl::Sampling>> before_;
};

}  // namespace

Pass::Pass(gl::Device& device, const graph::Stage& stage, const kernels::Layout& output, kernels::Kernel kernel,
           std::shared_ptr<const gl::Buffer> weights)
    : info_{stage.name, stage.output->shape, count_of(kernel.launches), 0, stage.operations()},
      signature_(stage.signature),
      layout_(output),
      kernel_(std::move(kernel)),
      call_{device.service<FilterCache>().get(kernel_),
            std::vector<std::size_t>(stage.sources.size() - (weights ? 1 : 0)),
            {}},
      weights_(std::move(weights)) {
  std::iota(call_.slots.begin(), call_.slots.end(), 0);
  kernel_.tags.clear();
}

Pass::Pass(const graph::Stage& stage, const kernels::Layout& output)
    : info_{stage.name, stage.output->shape, 1},
      layout_(output),
      kernel_{.source = {},
              .launches = {{.region = {0, 0, output.across, output.down},
                            .work = kFilterWork * output.across * output.down}}},
      call_(*static_cast<const FilterCall*>(stage.output->as<graph::UserFilter>()->call.get())) {}

template <class Use>
void Pass::for_each_draw(const Sources& sources, gl::Texture& output, std::size_t first, const Use& use) const {
  const SamplingOverride sampling(sources, call_.sampling);
  std::vector<const gl::Texture*> inputs(call_.filter->source().slots().size());
  for (std::size_t i = 0; i < sources.size(); ++i) inputs[call_.slots[i]] = sources[i];
  std::vector<gl::Target> targets(layout_.planes());
  std::vector<gl::UniformBlocks::Range> blocks(weights_ ? 1 : 0);
  for (const kernels::Launch& launch : std::span(kernel_.launches).subspan(first)) {
    for (int plane = 0; plane < layout_.planes(); ++plane)
      targets[plane] = {&output, launch.page * layout_.planes() + plane};
    if (weights_) blocks[0] = {weights(), launch.weights_offset};
    if (!use(launch, gl::Draw{inputs, targets, launch.region, blocks})) return;
  }
}

std::int64_t Pass::work() const {
  std::int64_t total = 0;
  for (const kernels::Launch& launch : kernel_.launches) total += launch.work;
  return total;
}

void Pass::submit(const Sources& sources, gl::Texture& output) const {
  for_each_draw(sources, output, 0, [&](const kernels::Launch& /*launch*/, const gl::Draw& draw) {
    call_.filter->submit(draw);
    return false;  // all its draws have one program
  });
}

void Pass::prepare(const Sources& sources, gl::Texture& output) const {
  int page = -1;
  for_each_draw(sources, output, 0, [&](const kernels::Launch& launch, const gl::Draw& draw) {
    if (std::exchange(page, launch.page) != launch.page) call_.filter->prepare(draw);
    return true;
  });
}

bool Pass::run(const Sources& sources, gl::Texture& output, Cursor& cursor, Budget& budget) const {
  gl::Filter& filter = *call_.filter;
  gl::Device& device = filter.device();
  if (cursor.launch == 0 && cursor.row == 0) {
    poison(output);
    if (!filter.source().covers_target()) output.clear({});
  }
  if (!kernel_.constants.empty()) {
    filter.uniforms().set("constants", gl::ValueKind::unsigned_integer, kernel_.constants.data(),
                          kernel_.constants.size());
  }
  int bound_page = -1;
  for_each_draw(sources, output, cursor.launch, [&](const kernels::Launch& launch, gl::Draw draw) {
    // A user's filter may read `v_texCoord`, which spans what is drawn, so it is not cut.
    const int rows_together = kernel_.source.empty() ? launch.region.height : 1;
    const std::int64_t row_work = std::max<std::int64_t>(launch.work / launch.region.height, 1);
    const std::int64_t affordable = (std::max(budget.allowed, budget.drawn) - budget.drawn) / row_work;
    if (budget.drawn > 0 && affordable < rows_together) return false;
    const auto rows =
        static_cast<int>(std::clamp<std::int64_t>(affordable, rows_together, launch.region.height - cursor.row));
    if (budget.drawn > budget.submitted &&
        budget.drawn - budget.submitted + rows * row_work > device.traits().work_per_submission) {
      device.flush();
      budget.submitted = budget.drawn;
    }
    if (layout_.pages > 1) filter.uniforms().set("page", gl::ValueKind::integer, &launch.page, 1);
    draw.region = {launch.region.x, launch.region.y + cursor.row, launch.region.width, rows};
    std::exchange(bound_page, launch.page) == launch.page ? filter.run_again(draw) : filter.run(draw);
    budget.drawn += rows * row_work;
    cursor.row += rows;
    if (cursor.row == launch.region.height) cursor = {cursor.launch + 1, 0};
    return cursor.row == 0;
  });
  return cursor.launch == kernel_.launches.size();
}

}  // namespace gltensor::runtime
