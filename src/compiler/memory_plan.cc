#include "compiler/memory_plan.h"

#include <algorithm>
#include <map>
#include <optional>

namespace gltensor::compiler {
namespace {

// Keeps planning linear however many textures are free.
constexpr std::size_t kMostCandidates = 64;

/// The size that a texture must have to serve a tensor as well, if that takes less memory than another texture would.
std::optional<Extent> grown(const MemoryPlan::Texture& texture, const Lifetime& tensor) {
  const Extent& has = texture.extent;
  const Extent& needs = tensor.extent;
  if (tensor.alone || texture.storage != tensor.storage || (has.layers > 1) != (needs.layers > 1)) return std::nullopt;
  const Extent both{std::max(has.width, needs.width), std::max(has.height, needs.height),
                    std::max(has.layers, needs.layers)};
  if ((texture.exact && both != has) || (tensor.exact && both != needs)) return std::nullopt;
  return both.texels() < has.texels() + needs.texels() ? std::optional(both) : std::nullopt;
}

}  // namespace

MemoryPlan plan_memory(const std::vector<Lifetime>& lifetimes) {
  MemoryPlan plan;
  std::multimap<std::size_t, std::size_t> busy_until;
  std::vector<std::size_t> free;
  for (const Lifetime& tensor : lifetimes) {
    for (; !busy_until.empty() && busy_until.begin()->first < tensor.first_pass; busy_until.erase(busy_until.begin())) {
      free.push_back(busy_until.begin()->second);
    }
    // The one that has to grow least, and of those the smallest.
    auto best = free.end();
    std::pair<std::size_t, std::size_t> least;
    for (auto candidate = free.end() - static_cast<std::ptrdiff_t>(std::min(free.size(), kMostCandidates));
         candidate != free.end(); ++candidate) {
      const MemoryPlan::Texture& texture = plan.textures[*candidate];
      const std::optional<Extent> size = grown(texture, tensor);
      if (!size) continue;
      const std::pair cost{size->texels() - texture.extent.texels(), size->texels()};
      if (best != free.end() && cost >= least) continue;
      best = candidate;
      least = cost;
    }
    if (best == free.end()) {
      plan.texture_of.push_back(plan.textures.size());
      plan.textures.push_back({tensor.storage, tensor.extent, tensor.exact});
    } else {
      MemoryPlan::Texture& texture = plan.textures[plan.texture_of.emplace_back(*best)];
      texture = {texture.storage, grown(texture, tensor).value_or(texture.extent), texture.exact || tensor.exact};
      free.erase(best);
    }
    busy_until.emplace(tensor.last_pass, plan.texture_of.back());
  }
  return plan;
}

}  // namespace gltensor::compiler
