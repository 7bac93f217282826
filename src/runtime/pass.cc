#include "runtime/pass.h"

#include <algorithm>
#include <utility>

#include "runtime/texture_pool.h"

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

template <class Use>
void Pass::for_each_draw(const Sources& sources, gl::Texture& output, std::size_t first, const Use& use) const {
  const SamplingOverride sampling(sources, call_.sampling);
  std::vector<const gl::Texture*> inputs(call_.filter->source().slots().size());
  for (std::size_t i = 0; i < sources.size(); ++i) inputs[call_.slots[i]] = sources[i];
  std::vector<gl::Attachment> attachments(layout_.planes());
  std::vector<gl::UniformBlocks::Range> blocks(weights_ ? 1 : 0);
  for (const compiler::Launch& launch : std::span(spec_.launches).subspan(first)) {
    for (int plane = 0; plane < layout_.planes(); ++plane)
      attachments[plane] = {&output, launch.page * layout_.planes() + plane};
    if (weights_) blocks[0] = {weights(), launch.weights_offset};
    if (!use(launch, gl::Draw{inputs, attachments, launch.region, blocks})) return;
  }
}

void Pass::submit(const Sources& sources, gl::Texture& output) const {
  for_each_draw(sources, output, 0, [&](const compiler::Launch& /*launch*/, const gl::Draw& draw) {
    call_.filter->submit(draw);
    return false;  // all its draws have one program
  });
}

void Pass::prepare(const Sources& sources, gl::Texture& output) const {
  int page = -1;
  for_each_draw(sources, output, 0, [&](const compiler::Launch& launch, const gl::Draw& draw) {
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
  if (!spec_.constants.empty()) {
    filter.uniforms().set("constants", gl::ValueKind::unsigned_integer, spec_.constants.data(), spec_.constants.size());
  }
  int bound_page = -1;
  for_each_draw(sources, output, cursor.launch, [&](const compiler::Launch& launch, gl::Draw draw) {
    // A user's filter may read `v_texCoord`, which spans what is drawn, so it is not cut.
    const int rows_together = spec_.filter ? launch.region.height : 1;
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
  return cursor.launch == spec_.launches.size();
}

}  // namespace gltensor::runtime
