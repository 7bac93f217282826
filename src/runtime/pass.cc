#include "runtime/pass.h"

#include <numeric>
#include <utility>

#include "core/integers.h"
#include "runtime/caches.h"

namespace gltensor::runtime {
namespace {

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
    : info_{stage.name, stage.output->shape, count_of(kernel.launches)},
      layout_(output),
      kernel_(std::move(kernel)),
      call_{device.service<FilterCache>().get(kernel_), std::vector<std::size_t>(stage.sources.size()), {}},
      weights_(std::move(weights)) {
  std::iota(call_.slots.begin(), call_.slots.end(), 0);
  kernel_.tags.clear();
}

Pass::Pass(const graph::Stage& stage, const kernels::Layout& output)
    : info_{stage.name, stage.output->shape, 1},
      layout_(output),
      kernel_{.source = {}, .launches = {{.region = {0, 0, output.across, output.down}}}},
      call_(*static_cast<const FilterCall*>(stage.output->as<graph::UserFilter>()->call.get())) {}

template <class Use>
void Pass::for_each_draw(const Sources& sources, gl::Texture& output, const Use& use) const {
  const SamplingOverride sampling(sources, call_.sampling);
  std::vector<const gl::Texture*> inputs(call_.filter->source().slots().size());
  for (std::size_t i = 0; i < sources.size(); ++i) inputs[call_.slots[i]] = sources[i];
  std::vector<gl::Target> targets(layout_.planes);
  std::vector<gl::UniformBlocks::Range> blocks(kernel_.blocks);
  for (const kernels::Launch& launch : kernel_.launches) {
    for (int plane = 0; plane < layout_.planes; ++plane)
      targets[plane] = {&output, launch.page * layout_.planes + plane};
    for (std::size_t i = 0; i < blocks.size(); ++i)
      blocks[i] = {weights(), launch.weights_offset + i * kernel_.block_stride};
    use(launch, gl::Draw{inputs, targets, launch.region, blocks});
  }
}

void Pass::submit(const Sources& sources, gl::Texture& output) const {
  for_each_draw(sources, output,
                [&](const kernels::Launch& /*launch*/, const gl::Draw& draw) { call_.filter->submit(draw); });
}

void Pass::prepare(const Sources& sources, gl::Texture& output) const {
  for_each_draw(sources, output,
                [&](const kernels::Launch& /*launch*/, const gl::Draw& draw) { call_.filter->prepare(draw); });
}

void Pass::run(const Sources& sources, gl::Texture& output, std::int64_t& work) const {
  gl::Filter& filter = *call_.filter;
  gl::Device& device = filter.device();
  if (!filter.source().covers_target()) output.clear({});
  if (!kernel_.constants.empty()) {
    filter.uniforms().set("constants", gl::ValueKind::unsigned_integer, kernel_.constants.data(),
                          kernel_.constants.size());
  }
  for_each_draw(sources, output, [&](const kernels::Launch& launch, const gl::Draw& draw) {
    if (work > 0 && work + launch.work > device.traits().work_per_submission) {
      device.flush();
      work = 0;
    }
    work += launch.work;
    if (layout_.pages > 1) filter.uniforms().set("page", gl::ValueKind::integer, &launch.page, 1);
    filter.run(draw);
  });
}

}  // namespace gltensor::runtime
