#include "support/reference.h"

namespace gltensor::test {
namespace {

using testing::ElementsAre;

std::vector<int> ints(const Tensor& tensor) { return cast(tensor, DataType::int32).read<std::int32_t>(); }

Tensor counting(const Shape& shape) { return Tensor::from(context(), shape, ramp(static_cast<int>(shape.elements()))); }

Tensor indices(const Shape& shape, std::initializer_list<std::int64_t> values) {
  return Tensor::from(context(), shape, values);
}

TEST(Indexing, MapsAgreeWithTheReferenceInEveryType) {
  for (const DataType type : {DataType::float32, DataType::float16, DataType::int32, DataType::int64, DataType::int8,
                              DataType::uint8, DataType::boolean}) {
    const Array a = noise({2, 5, 3, 7}, type);
    const Array b = noise({2, 6, 3, 7}, type);
    Array expected = reference::transpose(reference::concat(a, b, 1), {0, 3, 1, 2});
    expected = reference::remap(expected, {2, 3, 11, 3}, [](Index& at) { at[1] = 5 - 2 * at[1]; });
    expected = reference::pad(reference::reshape(expected, {9, 22}), {1, 0}, {0, 3}, Border::constant, 1);
    const auto graph = [](const Tensors& in) {
      const Tensor part = slice(transpose(concat(in, 1), {0, -1, 1, 2}), {.axis = 1, .start = -2, .step = -2});
      return pad(reshape(part, {9, -1}), {1, 0}, {0, 3}, {.value = 1});
    };
    expect_graph({a, b}, graph, expected);
  }
}

TEST(Indexing, PadsWithEveryBorderAndFurtherThanTheTensorIsLong) {
  const Array x = noise({1, 3, 5});
  for (const Border border : {Border::constant, Border::edge, Border::reflect, Border::symmetric, Border::wrap}) {
    expect_graph(
        {x},
        [&](const Tensors& in) {
          return pad(in[0], {1, 8, 2}, {1, 0, 13}, {border, 2.5});
        },
        reference::pad(x, {1, 8, 2}, {1, 0, 13}, border, 2.5));
  }
  EXPECT_THAT(ints(pad(counting({5}), -2, 4, {Border::wrap})), ElementsAre(2, 3, 4, 2, 3, 4, 2));
  EXPECT_THAT(ints(pad(counting({0}), 1, 1, {.value = counting({1}) + 7})), ElementsAre(7, 7));
}

TEST(Indexing, SlicesAsPythonDoes) {
  const Tensor x = counting({6});
  EXPECT_THAT(ints(slice(x, {.start = 1, .stop = INT64_MAX, .step = 2})), ElementsAre(1, 3, 5));
  EXPECT_THAT(ints(slice(x, {.start = INT64_MAX, .stop = INT64_MIN, .step = -4})), ElementsAre(5, 1));
  EXPECT_THAT(ints(slice(x, {.stop = -4, .step = INT64_MAX})), ElementsAre(0));
  EXPECT_THAT(ints(slice(x, {.start = 4, .stop = 2})), ElementsAre());
  EXPECT_THAT(ints(split(x, {2, 0, 4})[2]), ElementsAre(2, 3, 4, 5));
}

TEST(Indexing, RearrangesAndRepeats) {
  const Tensor x = counting({2, 3});
  EXPECT_THAT(ints(transpose(x)), ElementsAre(0, 3, 1, 4, 2, 5));
  EXPECT_THAT(ints(flip(x, {0, -1})), ElementsAre(5, 4, 3, 2, 1, 0));
  EXPECT_THAT(ints(tile(x, {1, 2})), ElementsAre(0, 1, 2, 0, 1, 2, 3, 4, 5, 3, 4, 5));
  EXPECT_THAT(ints(broadcast_to(counting({2, 1}), {1, 2, 3})), ElementsAre(0, 0, 0, 1, 1, 1));
  EXPECT_THAT(ints(triu(x + 1, 1)), ElementsAre(0, 2, 3, 0, 0, 6));
  EXPECT_THAT(ints(tril(x + 1)), ElementsAre(1, 0, 0, 4, 5, 0));
  EXPECT_EQ(unsqueeze(x, {0, -1}).shape(), (Shape{1, 2, 3, 1}));
  EXPECT_EQ(squeeze(counting({1, 2, 1}), 0).shape(), (Shape{2, 1}));
  EXPECT_EQ(squeeze(counting({1, 2, 1})).shape(), Shape{2});
  EXPECT_THAT(ints(arange(5, -2, -3, DataType::int64) + cast(counting({3}), DataType::int64)), ElementsAre(5, 3, 1));
  EXPECT_THAT(arange(0, 1, 0.25).read<float>(), ElementsAre(0, 0.25, 0.5, 0.75));
  EXPECT_THAT(full({2}, 3, DataType::uint8).read<std::uint8_t>(), ElementsAre(3, 3));
}

TEST(Indexing, MovesBlocksBetweenDepthAndSpace) {
  const Array x = noise({2, 18, 2, 3});
  for (const BlockOrder order : {BlockOrder::blocks_first, BlockOrder::channels_first}) {
    const Array blocks = order == BlockOrder::blocks_first
                             ? reference::transpose(reference::reshape(x, {2, 3, 3, 2, 2, 3}), {0, 3, 4, 1, 5, 2})
                             : reference::transpose(reference::reshape(x, {2, 2, 3, 3, 2, 3}), {0, 1, 4, 2, 5, 3});
    const Array spread = reference::reshape(blocks, {2, 2, 6, 9});
    expect_graph(
        {x}, [&](const Tensors& in) { return depth_to_space(in[0], 3, order); }, spread);
    expect_graph(
        {spread}, [&](const Tensors& in) { return space_to_depth(in[0], 3, order); }, x);
  }
}

TEST(Gather, AgreesWithTheReferenceAlongEachAxis) {
  const Array x = noise({10, 11, 13});
  for (int axis = 0; axis < 3; ++axis) {
    const auto position = [&](double index) {
      return std::llround(index < 0 ? index + static_cast<double>(x.shape[axis]) : index);
    };
    const Array list = noise({2, 3}, axis == 1 ? DataType::int32 : DataType::int64);
    Index sizes = x.sizes();
    sizes[axis] = 3;
    sizes.insert(sizes.begin() + axis, 2);
    expect_graph(
        {x, list}, [&](const Tensors& in) { return gather(in[0], in[1], axis); },
        reference::remap(x, sizes, [&](Index& at) {
          at[axis] = position(list.at({at[axis], at[axis + 1]}));
          at.erase(at.begin() + axis + 1);
        }));
    const Array each = noise({3, 2, 5}, DataType::int64);
    expect_graph(
        {x, each}, [&](const Tensors& in) { return gather_elements(in[0], in[1], axis); },
        reference::remap(x, each.sizes(), [&](Index& at) { at[axis] = position(each.at(at)); }));
  }
}

TEST(Gather, TakesCoordinatesAndScalars) {
  const Tensor x = counting({2, 2, 3});
  EXPECT_THAT(ints(gather_nd(x, indices({2, 2}, {1, 0, 0, -1}))), ElementsAre(6, 7, 8, 3, 4, 5));
  EXPECT_THAT(ints(gather_nd(x, indices({2, 2}, {1, 2, 0, 1}), 1)), ElementsAre(5, 7));
  EXPECT_THAT(ints(gather(x, Tensor::constant({}, {-1}), 2)), ElementsAre(2, 5, 8, 11));
}

TEST(Gather, AnIndexOutOfRangeThrowsOnTheHostAndIsClampedOnTheGpu) {
  const Tensor x = counting({4});
  EXPECT_ERROR(gather(x, indices({2}, {0, 4})), invalid_argument, "gather", "index 4", "[4]");
  EXPECT_ERROR(gather_elements(x, Tensor::constant({1}, {-5})), invalid_argument, "index -5");
  EXPECT_THAT(ints(gather(x, indices({2}, {INT32_MAX, INT32_MIN}).eval())), ElementsAre(3, 0));
}

TEST(Flip, IsRightForAFewTexelsOutsideDebugMode) {
  // Debug mode clamps every fetch, and so hides a driver's faults in addresses.
  GLContext plain({.debug = false});
  for (const Shape& shape :
       {Shape{7}, Shape{8}, Shape{32}, Shape{1, 3, 4}, Shape{2, 3, 4}, Shape{3, 1, 4}, Shape{1, 8, 2, 2}}) {
    const std::vector<float> values = ramp(static_cast<int>(shape.elements()), 1);
    Tensor x = Tensor::from(plain, shape, values);
    for (int axis = 0; axis < shape.rank(); ++axis) x = flip(x, axis);
    EXPECT_EQ(x.read<float>(), std::vector(values.rbegin(), values.rend())) << to_string(shape);
  }
}

}  // namespace
}  // namespace gltensor::test
