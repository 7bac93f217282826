#include <cmath>
#include <numeric>

#include "core/format.h"
#include "support/array.h"

namespace gltensor::test {
namespace {

using testing::ElementsAre;

template <class T>
GLLut table_of(const std::vector<T>& entries) {
  GLLut table(context(), entries.size(), data_type_of<T>());
  std::copy(entries.begin(), entries.end(), GLMapGuard(table).values<T>().begin());
  return table;
}

template <class T>
void expect_every_value_found() {
  std::vector<T> values(std::size_t{1} << 8 * sizeof(T));
  std::iota(values.begin(), values.end(), std::numeric_limits<T>::min());
  std::vector<T> entries = values;
  std::shuffle(entries.begin(), entries.end(), generator());
  const Tensor x = Tensor::from(context(), {std::ssize(values)}, values);
  EXPECT_TRUE(lookup(x, table_of(entries)).template read<T>() == entries);
}

TEST(Lookup, FindsEveryUint8AndInt16) {
  expect_every_value_found<std::uint8_t>();
  expect_every_value_found<std::int16_t>();
}

TEST(Lookup, HasThreeRulesForValuesOutside) {
  const Array x{{6}, DataType::int32, {INT32_MIN, -2, -1, 1, 2, INT32_MAX}};
  const Array table{{3}, DataType::int16, {-30000, 20, 30}};
  const Array old{{6}, DataType::int16, {1, 2, 3, 4, 5, 6}};
  const auto result = [](const std::vector<double>& values) { return Array{{6}, DataType::int16, values}; };
  expect_graph(
      {x, table}, [](const Tensors& t) { return lookup(t[0], t[1]); }, result({-30000, -30000, -30000, 30, 30, 30}));
  expect_graph(
      {x, table}, [](const Tensors& t) { return lookup(t[0], t[1], {.fill = -7}); },
      result({-7, -7, -30000, 30, -7, -7}));
  expect_graph(
      {x, table, old}, [](const Tensors& t) { return lookup(t[0], t[1], {.keep = t[2]}); },
      result({1, 2, -30000, 30, 5, 6}));

  const Tensor bytes = Array{{3}, DataType::uint8, {0, 1, 2}}.upload();
  const GLLut reals = table_of<float>({0.1F, 1e30F});
  EXPECT_THAT(lookup(bytes, reals).read<float>(), ElementsAre(0.1F, 1e30F, 1e30F));
  EXPECT_THAT(lookup(bytes, table_of<half>({half(2.F), half(3.F)}), {.fill = 0.5}).read<float>(),
              ElementsAre(2, 3, 0.5));
  EXPECT_THAT(lookup(bytes, table_of<std::uint8_t>({9}), {.keep = bytes}).read<std::uint8_t>(), ElementsAre(9, 1, 2));

  EXPECT_ERROR(lookup(full({1}, 0), reals), type_mismatch, "integers");
  EXPECT_ERROR(lookup(bytes, reals, {.fill = 0, .keep = full({3}, 0)}), invalid_argument, "both");
  EXPECT_ERROR(lookup(bytes, reals, {.keep = full({1}, 0)}), shape_mismatch, "keep", "[3]");
  EXPECT_ERROR(lookup(bytes, reals, {.keep = bytes}), type_mismatch, "uint8");
}

TEST(Lookup, NeverReadsATableThatIsMappedOrHasChanged) {
  GLLut table = table_of<std::uint8_t>({5, 6});
  const Tensor x = Array{{1}, DataType::uint8, {1}}.upload();
  const Tensor pending = lookup(x, table);
  const Tensor input = Tensor::input(context(), {2}, DataType::uint8);
  Plan plan = compile({input}, {lookup(x, input)});
  table.map();
  EXPECT_ERROR(lookup(x, table), invalid_state, "mapped");
  EXPECT_ERROR(pending.eval(), invalid_state, "mapped");
  table.buffer()[1] = 7;
  table.unmap();
  EXPECT_ERROR(pending.eval(), invalid_state, "written to");
  EXPECT_THAT(plan.run({Tensor::from_lut(table)})[0].read<std::uint8_t>(), ElementsAre(7));
}

TEST(Int16, WrapsAndSaturatesAsItsTypeDoes) {
  const Array x{{3}, DataType::int16, {32767, -32768, 30000}};
  expect_graph({x}, [](const Tensors& t) { return t[0] + 1; }, {{3}, DataType::int16, {-32768, -32767, 30001}});
  expect_graph({x}, [](const Tensors& t) { return mean(abs(t[0] / 2)); }, {{}, DataType::int16, {15922}});
  expect_graph(
      {x}, [](const Tensors& t) { return quantize(cast(t[0], DataType::float32), 0.5, full({}, 1, DataType::int16)); },
      {{3}, DataType::int16, {32767, -32768, 32767}});
}

TEST(Curves, InterpolateEachChannel) {
  const Array image{{1, 4, 1, 2}, DataType::float32, {0.25, -5, 0.75, 1, 1, 9, 0.5, 0.125}};
  const Array curves{{3, 3}, DataType::float32, {0, 1, 0, 0.25, 0.5, 1, 1, 0, 0.5}};
  expect_graph({image, curves},
               [](const Tensors& t) {
                 return apply_curves(t[0], t[1], {.high = {1, 1, 4}});
               },
               {image.shape, DataType::float32, {0.125, 0, 0.25, 0, 0.5, 0.5, 0.5, 0.125}});
  EXPECT_TRUE(agree(Array::of(apply_curves(image.upload(), Tensor::from_lut(table_of<std::uint8_t>({255, 0})))),
                    {image.shape, DataType::float32, {0.75, 1, 0.25, 0, 0, 0, 0.5, 0.875}}, 1e-6));
  EXPECT_ERROR(apply_curves(image.upload(), full({2, 5}, 0)), shape_mismatch, "[2, 5]");
  EXPECT_ERROR(apply_curves(image.upload(), full({2}, 0), {.low = {1, 0, 0}}), invalid_argument, "must rise");
  EXPECT_ERROR(apply_color_table(image.upload(), full({2, 2, 2, 4}, 0)), shape_mismatch, "[2, 2, 2, 4]");
}

TEST(Cube, GradesAPictureWithinOneStep) {
  constexpr int kSide = 33;
  // No two neighbours are alike, so that a wrong corner or weight shows.
  const Array table = Array::make({kSide, kSide, kSide, 3}, DataType::float32,
                                  [](const Index& /*at*/) { return static_cast<double>(pick(0, 1000)) / 1000; });
  std::string file = "TITLE \"noise\"\r\nLUT_3D_SIZE 33\r\n";
  for (std::size_t i = 0; i < table.values.size(); ++i)
    file += text("{}{}", table.values[i], i % 3 == 2 ? "\r\n" : " ");
  const Array pixels = Array::make({40, 50, 4}, DataType::uint8,
                                   [](const Index& at) { return at[0] == 0 ? 255 * pick(0, 1) : pick(0, 255); });
  const Array expected = Array::make(pixels.sizes(), DataType::float32, [&](const Index& at) {
    if (at[2] == 3) return pixels.at(at);
    double total = 0;
    for_each_index({2, 2, 2}, [&](Index corner) {
      double weight = 255;
      for (int axis = 0; axis < 3; ++axis) {
        const double position = pixels.at({at[0], at[1], 2 - axis}) / 255 * (kSide - 1);
        corner[axis] += std::min(static_cast<int>(position), kSide - 2);
        weight *= 1 - std::abs(position - static_cast<double>(corner[axis]));
      }
      total += weight * table.at({corner[0], corner[1], corner[2], at[2]});
    });
    return total;
  });
  const Tensor frame = Tensor::input(context(), pixels.shape, DataType::uint8);
  for (const Precision precision : {Precision::fp32, Precision::fp16}) {
    Plan plan = compile({frame}, {to_pixels(apply_grade(from_pixels(frame, 4), parse_cube(file)))}, {precision});
    EXPECT_EQ(plan.passes().size(), 1);
    EXPECT_TRUE(agree(Array::of(cast(plan.run({pixels.upload()})[0], DataType::float32)), expected, 1));
  }
}

TEST(Cube, ReadsWhatGradingToolsWrite) {
  const ColorGrade curves = parse_cube(
      "\xef\xbb\xbf# made by a tool\n\nTITLE \"a # b\"\nDOMAIN_MAX 1 2 4\n  LUT_1D_SIZE\t2\nDOMAIN_MIN -1 0 0\n"
      "1e-50 .5 -1E-1 # dark\n# between\n+1\t1.  1");
  EXPECT_EQ(curves.title, "a # b");
  EXPECT_FALSE(curves.table);
  EXPECT_THAT(curves.curves.read<float>(), ElementsAre(0, 0.5, -0.1F, 1, 1, 1));
  EXPECT_THAT(curves.curves_domain.low, ElementsAre(-1, 0, 0));
  EXPECT_THAT(curves.curves_domain.high, ElementsAre(1, 2, 4));

  // Curves that halve, and then a table that swaps red and blue.
  const ColorGrade both = parse_cube(
      "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 4\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 2\n0 0 0\n2 2 2\n"
      "0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n");
  EXPECT_THAT(apply_grade(Tensor::from(context(), {1, 3, 1, 1}, {1.F, 2.F, 3.F}), both).read<float>(),
              ElementsAre(0.75, 0.5, 0.25));
}

TEST(Cube, FollowsResolvesVideoRanges) {
  const auto graded = [](const std::string& ranges) {
    const ColorGrade identity = parse_cube("LUT_1D_SIZE 2\n" + ranges + "0 0 0\n1 1 1\n");
    return apply_grade(Tensor::from(context(), {1, 3, 1, 1}, {0.F, 0.5F, 1.F}), identity).read<float>();
  };
  const auto near = [](const std::vector<float>& values) {
    return testing::Pointwise(testing::FloatNear(1e-6), values);
  };
  EXPECT_THAT(graded("LUT_IN_VIDEO_RANGE\n"), near({64.F / 1023, 502.F / 1023, 940.F / 1023}));
  EXPECT_THAT(graded("LUT_OUT_VIDEO_RANGE\n"), near({-64.F / 876, 447.5F / 876, 959.F / 876}));
  EXPECT_THAT(graded("LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\n"), near({0, 0.5, 1}));
}

TEST(Cube, NamesTheLineOfAFault) {
  const std::string start = "# one\r\nLUT_1D_SIZE 2\r\n";
  EXPECT_ERROR(parse_cube(start + "0 0 0\n"), bad_file, "line 3", "1 of its 2");
  EXPECT_ERROR(parse_cube(start + "0 0 0\n1 1 1\n1 1 1"), bad_file, "line 5", "more than the 2");
  for (const char* entry : {"0 0", "0 0 0 0", "0,5 0,5 0,5", "0 0 nan", "0 0 1e99", "0 0 1x", "0 0.5.5"}) {
    EXPECT_ERROR(parse_cube(start + entry), bad_file, "line 3", entry);
  }
  EXPECT_ERROR(parse_cube(start + "0 0 0\nTITLE \"late\""), bad_file, "line 4", "TITLE");
  EXPECT_ERROR(parse_cube(start + "LUT_1D_SIZE 3"), bad_file, "line 3", "twice");
  EXPECT_ERROR(parse_cube(start + "LUT_IN_GAMMA"), bad_file, "line 3", "LUT_IN_GAMMA");
  EXPECT_ERROR(parse_cube(start + "DOMAIN_MIN 0 1 0\n\n0 0 0"), bad_file, "line 3", "must rise");
  EXPECT_ERROR(parse_cube("0 0 0"), bad_file, "line 1", "before LUT_1D_SIZE");
  EXPECT_ERROR(parse_cube("LUT_3D_SIZE 2.5"), bad_file, "line 1", "2.5");
  EXPECT_ERROR(parse_cube("LUT_3D_SIZE 257"), limit_exceeded, "line 1", "256");
  EXPECT_ERROR(parse_cube("# nothing"), bad_file, "line 1", "no LUT_1D_SIZE");
  EXPECT_ERROR(parse_cube(""), bad_file, "empty");
  EXPECT_ERROR(parse_cube("\xEF\xBB\xBF"), bad_file, "empty");
  EXPECT_ERROR(load_cube("absent.cube"), bad_file, "absent.cube");
}

}  // namespace
}  // namespace gltensor::test
