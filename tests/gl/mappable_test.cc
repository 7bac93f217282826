#include <numeric>

#include "support/gpu.h"

namespace gltensor::test {
namespace {

using testing::Each;
using testing::ElementsAre;

std::vector<std::uint8_t> bytes_in(GLMappable& object) {
  const GLMapGuard guard(object);
  return {guard.buffer(), guard.buffer() + object.size_in_bytes()};
}

/// Both kinds, of six bytes.
void for_each_mappable(const std::function<void(GLMappable&)>& check) {
  GLLut table(context(), 6, DataType::uint8);
  GLBufferTensor tensor(context(), {2, 3}, DataType::uint8);
  check(table);
  check(tensor);
}

TEST(Mapping, ShowsAndKeepsTheContents) {
  for_each_mappable([](GLMappable& object) {
    EXPECT_EQ(object.buffer(), nullptr);
    EXPECT_THAT(bytes_in(object), ElementsAre(0, 0, 0, 0, 0, 0));
    object.map();
    EXPECT_TRUE(object.is_mapped() && object.ready());
    std::iota(object.buffer(), object.buffer() + 6, 1);
    object.unmap();
    EXPECT_EQ(object.buffer(), nullptr);

    object.map(false);
    while (!object.ready()) continue;
    object.unmap();
    object.map(false);
    object.buffer()[5] = 9;
    object.wait();
    object.unmap();
    EXPECT_THAT(bytes_in(object), ElementsAre(1, 2, 3, 4, 5, 9));
    object.clear();
    EXPECT_THAT(bytes_in(object), Each(0));
  });
}

TEST(Mapping, RefusesCallsInTheWrongState) {
  for_each_mappable([](GLMappable& object) {
    EXPECT_ERROR(object.unmap(), invalid_state, "not mapped");
    EXPECT_ERROR(object.ready(), invalid_state, "not mapped");
    EXPECT_ERROR(object.wait(), invalid_state, "not mapped");
    for (const bool blocking : {true, false}) {
      const GLMapGuard guard(object, blocking);
      EXPECT_ERROR(object.map(), invalid_state, "mapped already");
      EXPECT_ERROR(object.clear(), invalid_state, "is mapped");
      EXPECT_ERROR(guard.values<float>(), type_mismatch, "uint8");
    }
    {
      const GLMapGuard guard(object);
      object.unmap();
      object.map();
      EXPECT_EQ(guard.buffer(), nullptr);
    }
    EXPECT_TRUE(object.is_mapped()) << "a guard ends only its own mapping";
  });
}

TEST(Mapping, SurvivesMovesAndDestruction) {
  // The context keeps what its first transfers need.
  for (const bool blocking : {true, false}) {
    GLLut first(context(), 1, DataType::int16);
    first.map(blocking);
    first.unmap();
    first.map(blocking);
  }
  const std::size_t objects = context().stats().live_objects;
  {
    GLLut first(context(), 2, DataType::int16);
    first.map();
    first.buffer()[2] = 7;
    GLLut second = std::move(first);
    EXPECT_EQ(first.buffer(), nullptr);                      // NOLINT(bugprone-use-after-move)
    EXPECT_ERROR(first.map(), invalid_state, "moved from");  // NOLINT(bugprone-use-after-move)
    second.unmap();
    const GLMapGuard guard(second);
    second = GLLut(context(), 1, DataType::uint8);
    second.map(false);
    EXPECT_THAT(guard.values<std::int16_t>(), ElementsAre(0, 7));
  }
  EXPECT_EQ(context().stats().live_objects, objects);

  auto own = std::make_unique<GLContext>();
  GLBufferTensor orphan(*own, {4}, DataType::float32);
  const GLMapGuard guard(orphan);
  own.reset();
  EXPECT_ERROR(orphan.buffer(), invalid_state, "destroyed");
}

TEST(Lut, DescribesItself) {
  const GLLut table(context(), 65536, DataType::int16);
  EXPECT_EQ(table.num_elements(), 65536);
  EXPECT_EQ(table.size_in_bytes(), 131072);
  EXPECT_EQ(table.index_offset(), 32768);
  EXPECT_EQ(GLLut(context(), 5, DataType::int16).index_offset(), 2);
  GLLut halves(context(), 6, DataType::float16);
  EXPECT_EQ(halves.index_offset(), 0);
  GLMapGuard(halves).values<half>()[5] = half(1.5F);
  EXPECT_THAT(texels(halves.texture()), ElementsAre(0, 0, 0, 0, 0, 1.5, 0, 0));
  EXPECT_ERROR(GLLut(context(), 0, DataType::uint8), invalid_argument, "0 elements");
  EXPECT_ERROR(GLLut(context(), GLLut::kMaxElements + 1, DataType::uint8), limit_exceeded, "2097152");
  EXPECT_ERROR(GLLut(context(), 4, DataType::int32), type_mismatch, "int32");
}

TEST(Lut, ServesAFilter) {
  GLFilter filter(context(), "map",
                  shader("LUT_INPUT(table); TEXTURE_OUTPUT(0, found); uniform int first;",
                         "int value = first + at.y * 256 + at.x;"
                         "found = TEXTURE_STORE(vec4(LUT_LOOKUP(table, value), LUT_CONTAINS(table, value), 0, 0));"));
  GLPlainTexture found(context(), GLTexture::FP32, 256, 257);
  const auto check = [&]<class T>(int count, const std::function<T(int)>& entry) {
    GLLut table(context(), count, data_type_of<T>());
    {
      const GLMapGuard guard(table);
      for (int i = 0; i < count; ++i) guard.values<T>()[i] = entry(i);
      EXPECT_ERROR(filter.run({{"table", table.texture()}}, {found}), invalid_state, "\"table\"", "mapped");
    }
    constexpr int kBefore = 3;
    filter.set_uniform("first", -table.index_offset() - kBefore);
    filter.run({{"table", table.texture()}}, {found});
    std::vector<float> expected;
    for (int i = -kBefore; i < 256 * 257 - kBefore; ++i) {
      expected.insert(expected.end(),
                      {static_cast<float>(entry(std::clamp(i, 0, count - 1))), i >= 0 && i < count ? 1.F : 0.F, 0, 0});
    }
    EXPECT_TRUE(texels(found) == expected) << to_string(table.type());
  };
  check.operator()<std::uint8_t>(256, [](int i) { return 255 - i; });
  check.operator()<std::int16_t>(65536, [](int i) { return static_cast<std::int16_t>(std::int64_t{i} * 40503); });
  check.operator()<half>(5, [](int i) { return half(0.5F - static_cast<float>(i)); });
  check.operator()<float>(1030, [](int i) { return 1e-3F * static_cast<float>(i); });

  const GLPlainTexture plain(context(), GLTexture::UI8, 1, 1);
  EXPECT_ERROR(filter.run({{"table", plain}}, {found}), type_mismatch, "GLLut");
  EXPECT_ERROR(GLFilter(context(), "f", shader("TEXTURE_INPUT(t);", "LUT_LOOKUP(t, 0);")), bad_shader, "LUT_INPUT");
}

TEST(BufferTensor, HasStridesAndPadding) {
  const GLBufferTensor tensor(context(), {2, 3, 5}, DataType::float16, {.left = 2, .right = 1});
  EXPECT_THAT(tensor.strides_in_bytes(), ElementsAre(48, 16, 2));
  EXPECT_EQ(tensor.offset_in_bytes(), 4);
  EXPECT_EQ(tensor.size_in_bytes(), 96);
  EXPECT_NE(tensor.gc_buffer(), 0);
  EXPECT_ERROR(GLBufferTensor(context(), {0, 3}, DataType::uint8), invalid_argument, "[0, 3]");
  EXPECT_ERROR(GLBufferTensor(context(), {3}, DataType::uint8, {.left = -1}), invalid_argument, "-1");
  EXPECT_ERROR(GLBufferTensor(context(), {1 << 20, 1}, DataType::uint8, {INT32_MAX, INT32_MAX}), limit_exceeded,
               "bytes");
}

TEST(BufferTensor, ShiftsItsRowsOnce) {
  // A part of a texel, several rows of the texture, and several layers.
  for (const int rows : {1, 5000, 9'600'000}) {
    GLBufferTensor tensor(context(), {rows, 3}, DataType::uint8, {.left = 2, .right = 2});
    std::vector<std::uint8_t> expected(tensor.size_in_bytes());
    {
      const GLMapGuard guard(tensor);
      std::uint8_t* bytes = guard.buffer();
      std::uint8_t* after = expected.data();
      for (std::size_t i = 0; i < expected.size(); ++i) {
        bytes[i] = i % 251 + 1;
        after[i] = i % 7 < 2 ? 0 : (i - (i % 7 < 5 ? 2 : 0)) % 251 + 1;
      }
      EXPECT_ERROR(tensor.shift(), invalid_state, "mapped");
    }
    tensor.set_needs_shifting(true);
    tensor.shift();
    EXPECT_FALSE(tensor.needs_shifting());
    tensor.shift();
    EXPECT_TRUE(bytes_in(tensor) == expected) << rows;
  }
}

}  // namespace
}  // namespace gltensor::test
