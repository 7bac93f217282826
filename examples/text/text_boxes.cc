#include "text_boxes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace text_finder {
namespace {

using gltensor::Box;
using gltensor::Size;

// PaddleOCR's settings for this detector, which marks only the core of each line.
constexpr float kTextPixel = 0.3F;
constexpr float kTextRegion = 0.6F;
constexpr float kGrowth = 1.5F;
constexpr std::size_t kFewestPixels = 9;

struct Point {
  float x;
  float y;
};

/// Takes points into the axes of a box that is turned by an angle.
struct Turn {
  explicit Turn(float angle) : cosine(std::cos(angle)), sine(std::sin(angle)) {}
  Point operator()(Point p) const { return {p.x * cosine + p.y * sine, p.y * cosine - p.x * sine}; }

  float cosine;
  float sine;
};

float area_of(const Box& box) { return (box.right - box.left) * (box.bottom - box.top); }
Box grown(const Box& box, float by) { return {box.left - by, box.top - by, box.right + by, box.bottom + by}; }
bool holds(const Box& box, Point p) { return p.x >= box.left && p.x < box.right && p.y >= box.top && p.y < box.bottom; }

Box bounds_of(std::span<const Point> points, const Turn& turn) {
  Box box{INFINITY, INFINITY, -INFINITY, -INFINITY};
  for (const Point point : points) {
    const auto [x, y] = turn(point);
    box = {std::min(box.left, x), std::min(box.top, y), std::max(box.right, x), std::max(box.bottom, y)};
  }
  return box;
}

/// The smallest rectangle around some points, to half a degree.
TextBox enclose(std::span<const Point> points) {
  constexpr int kSteps = 90;
  TextBox best{0, bounds_of(points, Turn(0))};
  for (int step = -kSteps; step < kSteps; ++step) {
    const float angle = static_cast<float>(step) * std::numbers::pi_v<float> / 4 / kSteps;
    if (const Box sides = bounds_of(points, Turn(angle)); area_of(sides) < area_of(best.sides)) best = {angle, sides};
  }
  return best;
}

/// The text pixels that are joined to `start`, in row-major order. It clears them in `is_text`.
std::vector<int> take_region(std::vector<bool>& is_text, Size size, int start) {
  std::vector<int> region{start};
  is_text[start] = false;
  for (std::size_t next = 0; next < region.size(); ++next) {
    const int row = region[next] / size.width;
    const int column = region[next] % size.width;
    for (int y = std::max(row - 1, 0); y < std::min(row + 2, size.height); ++y) {
      for (int x = std::max(column - 1, 0); x < std::min(column + 2, size.width); ++x) {
        if (is_text[y * size.width + x]) is_text[region.emplace_back(y * size.width + x)] = false;
      }
    }
  }
  std::sort(region.begin(), region.end());
  return region;
}

/// In the photo's pixels, the centres of those at either end of a run in a region: only they can bound it.
std::vector<Point> outline_of(const std::vector<int>& region, Size map_size, Size photo_size) {
  const auto scaled = [](int at, int from, int to) {
    return (static_cast<float>(at) + 0.5F) * static_cast<float>(to) / static_cast<float>(from);
  };
  std::vector<Point> points;
  for (std::size_t i = 0; i < region.size(); ++i) {
    const int x = region[i] % map_size.width;
    const bool is_inner = i > 0 && i + 1 < region.size() && region[i + 1] - region[i - 1] == 2;
    if (is_inner && x > 0 && x + 1 < map_size.width) continue;
    points.push_back({scaled(x, map_size.width, photo_size.width),
                      scaled(region[i] / map_size.width, map_size.height, photo_size.height)});
  }
  return points;
}

}  // namespace

std::vector<TextBox> find_boxes(std::span<const float> map, Size map_size, Size photo_size) {
  std::vector<bool> is_text(map.size());
  std::transform(map.begin(), map.end(), is_text.begin(), [](float probability) { return probability > kTextPixel; });
  std::vector<TextBox> boxes;
  for (int start = 0; start < std::ssize(map); ++start) {
    if (!is_text[start]) continue;
    const std::vector<int> region = take_region(is_text, map_size, start);
    float total = 0;
    for (const int pixel : region) total += map[pixel];
    if (region.size() < kFewestPixels || total < kTextRegion * static_cast<float>(region.size())) continue;
    const auto [angle, core] = enclose(outline_of(region, map_size, photo_size));
    const float perimeter = 2 * (core.right - core.left + core.bottom - core.top);
    boxes.push_back({angle, grown(core, area_of(core) * kGrowth / perimeter)});
  }
  return boxes;
}

void draw_box(const TextBox& box, std::span<std::uint8_t> pixels, Size size) {
  constexpr std::array<float, 3> kColour{0, 150, 255};
  constexpr float kTint = 0.15F;
  const Box& outer = box.sides;
  const Box inner = grown(outer, -std::max(1.0F, static_cast<float>(std::max(size.width, size.height)) / 500));
  const std::array<Point, 4> corners{
      {{outer.left, outer.top}, {outer.right, outer.top}, {outer.left, outer.bottom}, {outer.right, outer.bottom}}};
  const Box reach = bounds_of(corners, Turn(-box.angle));
  const auto within = [](float position, int end) { return std::clamp(static_cast<int>(position), 0, end - 1); };
  const Turn turn(box.angle);
  for (int y = within(reach.top, size.height); y <= within(reach.bottom, size.height); ++y) {
    for (int x = within(reach.left, size.width); x <= within(reach.right, size.width); ++x) {
      const Point at = turn({static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F});
      if (!holds(outer, at)) continue;
      const std::span<std::uint8_t> pixel = pixels.subspan((static_cast<std::size_t>(y) * size.width + x) * 4);
      for (std::size_t i = 0; i < kColour.size(); ++i) {
        const float level = std::lerp(static_cast<float>(pixel[i]), kColour[i], holds(inner, at) ? kTint : 1.0F);
        pixel[i] = static_cast<std::uint8_t>(std::lround(level));
      }
    }
  }
}

}  // namespace text_finder
