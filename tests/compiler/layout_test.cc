#include <numeric>

#include "compiler/launch.h"
#include "compiler/reciprocal.h"
#include "core/format.h"
#include "runtime/packing.h"
#include "support/check.h"

namespace gltensor::compiler {
namespace {

/// Layouts of every kind, on a device so small that they wrap and take several pages.
std::vector<Layout> awkward_layouts() {
  Capabilities tiny;
  tiny.max_texture_size = 8;
  std::vector<Layout> layouts;
  for (const Shape& shape : {Shape{}, Shape{301}, Shape{5, 7, 3}, Shape{11, 3, 2}, Shape{9, 33}, Shape{3, 13, 3, 2},
                             Shape{1, 6, 9, 5}, Shape{2, 3, 1, 5, 1}}) {
    for (int lanes = -1; lanes < shape.rank(); ++lanes) {
      for (int planes = -1; planes < shape.rank(); ++planes) {
        for (const CellShape cell : {CellShape{}, CellShape{3, 1}, CellShape{2, 2}}) {
          if (shape.rank() > 0 || cell.slices == 1)
            layouts.push_back(choose_layout(shape, tiny, {lanes, planes}, cell));
          if (lanes < 0) continue;
          if (const auto atlas = atlas_layout(shape, tiny, {lanes, planes}, cell)) layouts.push_back(*atlas);
        }
      }
    }
  }
  return layouts;
}

TEST(Layout, TheHostAndTheShadersAgreeOnWhereEachElementIs) {
  for (const Layout& layout : awkward_layouts()) {
    SCOPED_TRACE(text("{} lanes {} planes {}", layout.shape, layout.lane_axis, layout.plane_axis));
    const Extent extent = layout.extent();
    ASSERT_LE(std::max(extent.width, extent.height), 8);
    std::vector<std::int32_t> elements(layout.shape.elements());
    std::iota(elements.begin(), elements.end(), 1);
    std::vector<std::int32_t> texels(extent.texels() * kLanes);
    const int rows = extent.height * extent.layers;
    runtime::pack(layout, HostData(HostSpan(elements)),
                  {texels.data(), extent.width, rows, extent.width, kLanes, DataType::int32});

    graph::Builder builder;
    for (const std::int32_t element : elements) {
      const Layout::Address at = layout.address(
          builder, unflatten(builder.integer(element - 1), graph::span_of(layout.shape)), Arithmetic::simplified);
      const graph::Expr place = ((at.layer * extent.height + at.y) * extent.width + at.x) * kLanes + at.lane;
      ASSERT_EQ(texels.at(place.term().value), element);
      const graph::Exprs back = layout.element_of(
          layout.cell_at(at.x, at.y, quotient(at.layer, layout.planes()), Arithmetic::simplified),
          static_cast<int>(at.layer.term().value % layout.planes()), static_cast<int>(at.lane.term().value));
      ASSERT_EQ(flatten(builder, back, graph::span_of(layout.shape)).known(), element - 1);
    }
    std::vector<std::int32_t> unpacked(elements.size());
    runtime::unpack(layout, {texels.data(), extent.width, rows, extent.width, kLanes, DataType::int32},
                    unpacked.data());
    EXPECT_EQ(unpacked, elements);
  }
}

TEST(Layout, DrawsCoverARangeOfTilesOnceAndNothingElse) {
  for (const Layout& layout : awkward_layouts()) {
    const std::int64_t first = layout.tiles() / 3;
    std::vector<Launch> launches;
    cover_tiles(launches, layout, first, layout.tiles(), 1, 20);
    std::vector<int> texels_drawn(static_cast<std::size_t>(layout.across) * layout.down * layout.pages);
    for (const Launch& launch : launches) {
      EXPECT_LE(launch.work, 20);
      for (int y = launch.region.y; y < launch.region.y + launch.region.height; ++y) {
        for (int x = launch.region.x; x < launch.region.x + launch.region.width; ++x) {
          ++texels_drawn.at((launch.page * layout.down + y / layout.tile_height) * layout.across +
                            x / layout.tile_width);
        }
      }
    }
    std::vector<int> expected(texels_drawn.size());
    std::fill(expected.begin() + first, expected.begin() + layout.tiles(), layout.tile_width * layout.tile_height);
    EXPECT_EQ(texels_drawn, expected);
  }
}

TEST(Layout, AReciprocalDividesEachNumberInItsRange) {
  for (const std::int64_t divisor : {2, 3, 7, 14, 56, 64, 1000}) {
    for (const std::int64_t high : {5, 895, 16383, 200000}) {
      const std::optional<Reciprocal> found = reciprocal_of(divisor, {0, high});
      ASSERT_TRUE(found || high > 16383);
      for (std::int64_t x = 0; found && x <= high; ++x) {
        ASSERT_EQ(static_cast<std::int32_t>(x * found->factor) >> found->shift, x / divisor);
      }
    }
  }
  EXPECT_FALSE(reciprocal_of(3, {-1, 5}));
  EXPECT_FALSE(reciprocal_of(3, {}));
}

TEST(Layout, NamesTheSizeAndTheLimitOfWhatCannotFit) {
  Capabilities tiny;
  tiny.max_texture_size = 8;
  EXPECT_ERROR(choose_layout({300, 300}, tiny), limit_exceeded, "[300, 300]", "8x8x256");
}

}  // namespace
}  // namespace gltensor::compiler
