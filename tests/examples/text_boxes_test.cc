#include "text/text_boxes.h"

#include <gmock/gmock.h>

#include <cmath>

namespace text_finder {
namespace {

using testing::ElementsAre;
using testing::FloatNear;

constexpr gltensor::Size kMapSize{100, 60};

template <class Probability>
std::vector<float> map_of(const Probability& probability) {
  std::vector<float> map;
  for (int y = 0; y < kMapSize.height; ++y) {
    for (int x = 0; x < kMapSize.width; ++x) map.push_back(probability(static_cast<float>(x), static_cast<float>(y)));
  }
  return map;
}

TEST(TextBoxes, GrowEachLineInThePhotosPixelsAndDropSpecksAndDoubts) {
  const std::vector<float> map = map_of([](float x, float y) {
    if (x >= 10 && x <= 70 && y >= 10 && y <= 14) return 0.9F;
    if (x >= 10 && x <= 70 && y >= 30 && y <= 34) return 0.5F;
    return x < 2 && y > 57 ? 1.0F : 0.0F;
  });
  const std::vector<TextBox> boxes = find_boxes(map, kMapSize, {200, 120});
  ASSERT_EQ(boxes.size(), 1U);
  EXPECT_EQ(boxes[0].angle, 0);
  // Its core is 120 by 8, and so grows by 120 * 8 * 1.5 / 256.
  const gltensor::Box& sides = boxes[0].sides;
  EXPECT_THAT((std::array{sides.left, sides.top, sides.right, sides.bottom}),
              ElementsAre(21 - 5.625F, 21 - 5.625F, 141 + 5.625F, 29 + 5.625F));
}

TEST(TextBoxes, FollowATiltedLineFromEdgeToEdge) {
  const auto line = [](float x, float y) { return std::abs(y - 10 - x * std::tan(0.3F)) < 3 ? 1.0F : 0.0F; };
  EXPECT_THAT(find_boxes(map_of(line), kMapSize, kMapSize),
              ElementsAre(testing::Field(&TextBox::angle, FloatNear(0.3F, 0.01F))));
}

TEST(TextBoxes, AreDrawnAsATintInAnOutlineAndCutAtThePhotosEdge) {
  std::vector<std::uint8_t> pixels(std::size_t{6} * 3 * 4, 100);
  draw_box({0, {1, -5, 5, 9}}, pixels, {6, 3});
  std::vector<int> reds;
  for (std::size_t x = 0; x < 6; ++x) reds.push_back(pixels[(6 + x) * 4]);
  EXPECT_THAT(reds, ElementsAre(100, 0, 85, 85, 0, 100));
}

}  // namespace
}  // namespace text_finder
