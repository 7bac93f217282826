#include "compiler/arenas.h"

#include <algorithm>
#include <tuple>

#include "core/integers.h"

namespace gltensor::compiler {
namespace {

bool overlap(const Rect& a, const Rect& b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

int aligned(int size) {
  // Fragments are shaded, and texels cached, in small squares.
  constexpr int kSquare = 16;
  return static_cast<int>(round_up(size, kSquare));
}

}  // namespace

std::optional<Rect> Arena::let(const Extent& wanted, std::size_t first, std::size_t last) {
  constexpr std::size_t kMostBytes = std::size_t{12} << 20;
  constexpr std::size_t kMostWaste = std::size_t{1} << 20;  // as when a wide tensor meets a tall one
  constexpr std::size_t kMostTenants = 32;                  // the search takes cubic time
  std::erase_if(tenancies_, [&](const Tenancy& tenancy) { return tenancy.last < first; });
  if (tenancies_.size() >= kMostTenants) return std::nullopt;

  std::vector<int> lefts{0};
  std::vector<int> tops{0};
  for (const Tenancy& tenancy : tenancies_) {
    lefts.push_back(aligned(tenancy.place.x + tenancy.place.width));
    tops.push_back(aligned(tenancy.place.y + tenancy.place.height));
  }
  const auto with = [&](const Rect& place) {
    return Extent{std::max(extent_.width, place.x + place.width), std::max(extent_.height, place.y + place.height),
                  std::max(extent_.layers, wanted.layers)};
  };
  const auto rank = [&](const Rect& place) { return std::tuple(with(place).texels(), place.x, place.y); };
  std::optional<Rect> best;
  for (const int x : lefts) {
    for (const int y : tops) {
      const Rect place{x, y, wanted.width, wanted.height};
      const auto is_in_the_way = [&](const Tenancy& tenancy) { return overlap(tenancy.place, place); };
      if (std::max(x + wanted.width, y + wanted.height) > most_side_ || (best && rank(place) >= rank(*best))) continue;
      if (std::none_of(tenancies_.begin(), tenancies_.end(), is_in_the_way)) best = place;
    }
  }
  if (!best) return std::nullopt;
  const auto bytes_of = [&](const Extent& extent) { return extent.texels() * storage_of(storage_).texel_bytes(); };
  const std::size_t bytes = bytes_of(with(*best));
  if (bytes > kMostBytes || bytes - bytes_of(extent_) > kMostWaste + 8 * bytes_of(wanted)) return std::nullopt;
  extent_ = with(*best);
  tenancies_.push_back({*best, last});
  return best;
}

}  // namespace gltensor::compiler
