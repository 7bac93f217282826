#include <cmath>

#include "vision/support.h"

namespace gltensor::test {
namespace {

using testing::ElementsAre;

std::vector<DetectedObject> on_the_host(const Detections& found) {
  const Tensor table = to_table(found);
  return objects_in(table.read<float>(), table.shape());
}

TEST(Anchors, AreThoseOfTheKnownDetectors) {
  const Tensor ssd = ssd_anchors({300, 300}, {.strides = {16, 32, 64, 128, 256, 512},
                                              .aspect_ratios = {1, 2, 0.5F, 3, 1.0F / 3},
                                              .three_in_first_layer = true});
  ASSERT_EQ(ssd.shape(), (Shape{1917, 4}));
  EXPECT_THAT(gather(ssd, Tensor::constant({4}, {0, 1, 1083, 1916})).read<float>(),
              near_all({7.895F, 7.895F, 30, 30, 7.895F, 7.895F, 84.853F, 42.426F, 15, 15, 105, 105, 150, 150, 292.404F,
                        292.404F},
                       1e-3F));
  const Tensor face = ssd_anchors({128, 128}, {.strides = {8, 16, 16, 16}, .centres_only = true});
  ASSERT_EQ(face.shape(), (Shape{896, 4}));
  EXPECT_THAT(gather(face, Tensor::constant({3}, {2, 517, 518})).read<float>(),
              ElementsAre(12, 4, 1, 1, 8, 8, 1, 1, 24, 8, 1, 1));
  EXPECT_ERROR(ssd_anchors({8, 8}, {.strides = {0}}), invalid_argument, "positive strides");
  EXPECT_ERROR(ssd_anchors({1 << 30, 1 << 30}, {.strides = {1}}), limit_exceeded, "anchors");
}

TEST(Heads, AnSsdsOffsetsAreFromItsAnchors) {
  const Tensor anchors = values({1, 4}, {100, 50, 20, 10});
  const Detections found = decode_ssd(
      values({1, 1, 6}, {10, 5, 0, 5 * std::log(2.0F), 20, -10}), values({1, 1, 3}, {9, -1, 0}), anchors,
      {.centre_variance = 0.1F, .size_variance = 0.2F, .log_sizes = true, .y_first = true, .background = true});
  EXPECT_THAT(to_table(found).read<float>(), near_all({90, 55, 130, 65, 0.5F, 2, 80, 70, 1}));
  EXPECT_THAT(to_table(decode_ssd(values({1, 4}, {1, 0, 2, 1}), values({1, 1}, {0.25F}), anchors, {.logits = false}))
                  .read<float>(),
              near_all({100, 45, 140, 55, 0.25F, 0}));
  EXPECT_ERROR(decode_ssd(full({2, 4}, 0), full({2, 1}, 0), anchors), shape_mismatch, "anchors [1, 4]");
  EXPECT_ERROR(decode_ssd(full({2, 1, 4}, 0), full({1, 1}, 0), anchors), shape_mismatch, "one image");
}

TEST(Heads, EachYoloHasItsLayout) {
  EXPECT_THAT(to_table(decode_yolo(values({1, 1, 7}, {10, 20, 4, 6, 0.5F, 0.2F, 0.8F}), {Yolo::v5})).read<float>(),
              near_all({8, 17, 12, 23, 0.4F, 1}));
  EXPECT_THAT(
      to_table(decode_yolo(values({1, 8, 1}, {10, 20, 4, 6, 0.9F, 11, 19, 0.7F}), {.keypoints = 1})).read<float>(),
      near_all({8, 17, 12, 23, 0.9F, 0, 11, 19, 0.7F}));
  // Of 64x32 there are 32, 8 and 2 cells, so this is the second in the second row of stride 16.
  std::vector<float> raw(std::size_t{42} * 6);
  const std::array<float, 6> row{0.5F, 0.25F, 0, std::log(0.5F), 1, 0.75F};
  std::copy(row.begin(), row.end(), &raw[std::size_t{37} * 6]);
  EXPECT_THAT(to_table(suppress(decode_yolo(values({1, 42, 6}, raw), {Yolo::x, {64, 32}}), {.count = 1})).read<float>(),
              near_all({16, 16, 32, 24, 0.75F, 0}));
  EXPECT_ERROR(decode_yolo(full({41, 6}, 0), {Yolo::x, {64, 32}}), shape_mismatch, "42 cells");
  EXPECT_ERROR(decode_yolo(full({4, 9}, 0)), shape_mismatch, "no room for a class");
}

TEST(Heads, AHeatMapsPeakLiesBetweenPixels) {
  const Array maps = Array::make({1, 2, 6, 9}, DataType::float32, [](const Index& at) {
    const double x = static_cast<double>(at[3]) - (at[1] == 0 ? 3.25 : 9);
    const double y = static_cast<double>(at[2]) - (at[1] == 0 ? 1.75 : 0);
    return 1 - (x * x + y * y) / 64;
  });
  EXPECT_THAT(decode_heat_maps(maps.upload(), {36, 12}).read<float>(),
              near_all({15, 4.5F, 1 - 0.125F / 64, 34, 1, 1 - 1.0F / 64}));
}

TEST(Suppress, AgreesWithTheHost) {
  constexpr std::int64_t kCount = 300;
  std::vector<Detection> all;
  std::vector<float> boxes;
  std::vector<float> scores;
  std::vector<std::int32_t> labels;
  const auto any = [](int most) { return static_cast<float>(pick(0, most)); };
  for (int i = 0; i < kCount; ++i) {
    const float left = 3000 + any(40);
    const float top = any(40);
    all.push_back({{left, top, left + 20 + any(30), top + 20 + any(30)},
                   i == 7 ? NAN : any(999) / 1000,
                   static_cast<int>(pick(0, 2))});
    boxes.insert(boxes.end(), {left, top, all[i].box.right, all[i].box.bottom});
    scores.push_back(all[i].score);
    labels.push_back(all[i].label);
  }
  const Tensors inputs{Tensor::input(context(), {kCount, 4}), Tensor::input(context(), {kCount}),
                       Tensor::input(context(), {kCount}, DataType::int32)};
  for (const bool across : {false, true}) {
    const Detections kept = suppress({inputs[0], inputs[1], inputs[2]},
                                     {.count = 12, .min_score = 0.9F, .max_overlap = 0.31F, .across_labels = across});
    Plan plan = compile(inputs, {to_table(kept)}, {.precision = Precision::fp16});
    const Tensor table =
        plan.run({values({kCount, 4}, boxes), values({kCount}, scores), Tensor::from(context(), {kCount}, labels)})[0];
    const std::vector<DetectedObject> found = objects_in(table.read<float>(), table.shape());
    std::vector<Detection> rivals = all;
    for (Detection& rival : rivals) rival.label *= across ? 0 : 1;
    const std::vector<std::size_t> expected = non_max_suppression(rivals, {0.31F, 0.9F, 12});
    ASSERT_EQ(found.size(), expected.size());
    EXPECT_EQ(found.size() < 12, across);
    for (std::size_t i = 0; i < found.size(); ++i) {
      const Detection& wanted = all[expected[i]];
      EXPECT_EQ(std::tuple(found[i].box.left, found[i].box.bottom, found[i].score, found[i].label),
                std::tuple(wanted.box.left, wanted.box.bottom, wanted.score, wanted.label));
    }
  }
}

TEST(Suppress, LeavesEmptyPlacesThatStayEmpty) {
  const Detections one{values({1, 4}, {1, 2, 3, 4}), values({1}, {0.9F}), Tensor::constant({1}, {5}),
                       values({1, 1, 2}, {2, 3})};
  const Tensor turn = values({3, 3}, {0, -1, 10, 1, 0, 0, 0, 0, 1});
  const Detections moved = transform_detections(suppress(one, {.count = 2}), turn);
  EXPECT_THAT(to_table(moved).read<float>(), near_all({6, 1, 8, 3, 0.9F, 5, 7, 2, 1, 0, 0, 0, 0, 0, -1, 0, 0, 1}));
  ASSERT_EQ(on_the_host(moved).size(), 1);
  EXPECT_EQ(on_the_host(moved)[0].keypoints.at(0).x, 7);
  EXPECT_THAT(on_the_host(suppress({full({0, 4}, 0), full({0}, 0), full({0}, 0, DataType::int32)})),
              testing::IsEmpty());
  EXPECT_ERROR(suppress(one, {.count = 257}), limit_exceeded, "256");
  EXPECT_ERROR(suppress({one.boxes, full({2}, 0), one.labels}), shape_mismatch, "scores [2]");
  EXPECT_ERROR(objects_in(ramp(5), {1, 6}), shape_mismatch, "no table");
}

TEST(Drawing, LaterBoxesLieOnTop) {
  constexpr std::int64_t kCount = 60;  // in three words
  const Array image = noise({1, 4, 13, 18});
  const Array colors = noise({kCount, 3});
  const Array corners = Array::make({kCount, 2}, DataType::float32,
                                    [](const Index& /*at*/) { return static_cast<double>(pick(-8, 68)) / 4; });
  const Array boxes = Array::make({kCount, 4}, DataType::float32, [&](const Index& at) {
    return corners.at({at[0], at[1] % 2}) + (at[1] < 2 ? 0 : 2.75);
  });
  expect_graph(
      {image, boxes, colors}, [](const Tensors& in) { return fill_boxes(in[0], in[1], in[2]); },
      Array::make(image.sizes(), image.type, [&](const Index& at) {
        for (std::int64_t i = kCount; i-- > 0;) {
          const auto covers = [&](int edge, std::int64_t pixel) {
            const double centre = static_cast<double>(pixel) + 0.5;
            return boxes.at({i, edge}) <= centre && centre < boxes.at({i, edge + 2});
          };
          if (covers(0, at[3]) && covers(1, at[2])) return at[1] < 3 ? colors.at({i, at[1]}) : 1;
        }
        return image.at(at);
      }));
}

TEST(Drawing, ShowsOutlinesSurePointsAndMasks) {
  const auto sketch = [](const Tensor& image) {
    std::string marks;
    for (const float green : slice(image, {1, 1, 2}).read<float>()) marks += green > 0 ? '#' : '.';
    return marks;
  };
  const Tensor black = values({1, 3, 5, 8}, std::vector<float>(120));
  const Detections found{values({2, 4}, {0.5F, 0.5F, 4.5F, 3.5F, 0, 0, 0, 0}), values({2}, {1, 0}),
                         Tensor::constant({2}, {0, -1}), values({2, 2, 3}, {7, 4, 0.9F, 7, 1, 0.1F, 2, 2, 1, 2, 2, 1})};
  EXPECT_EQ(sketch(draw_detections(black, found, {.thickness = 1})),
            "#####..."
            "#...#..."
            "#...#..."
            "#####.##"
            "......##");
  EXPECT_EQ(
      sketch(draw_points(black, values({1, 1, 2}, {1, 1}), values({3}, {0, 1, 0}), {.thickness = 1})).substr(0, 17),
      "##......##.......");
  EXPECT_THAT(draw_mask(full({1, 3, 1, 2}, 1), values({1, 1, 1, 2}, {0, 1}), values({3}, {0, 1, 0.5F})).read<float>(),
              near_all({1, 0.5F, 1, 1, 1, 0.75F}));
  EXPECT_ERROR(fill_boxes(black, found.boxes, full({3, 3}, 0)), shape_mismatch, "3 colours for 2");
}

}  // namespace
}  // namespace gltensor::test
