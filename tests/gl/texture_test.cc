#include <cmath>
#include <cstring>

#include "support/gpu.h"

namespace gltensor::test {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr std::array kAllTypes{GLTexture::FP16, GLTexture::FP16_COMPAT, GLTexture::FP32, GLTexture::FP32_COMPAT,
                               GLTexture::UI8,  GLTexture::R8,          GLTexture::RG8,  GLTexture::I32};

/// Every half whose exponent is from `lowest` to 30, filled up with ones to 128x128 texels.
std::vector<half> all_halves(int lowest) {
  std::vector<half> values(0x10000, half(1.0F));
  for (int bits = 0; bits < 0x10000; ++bits) {
    if (const int exponent = bits >> 10 & 31; exponent >= lowest && exponent < 31) values[bits] = half::from_bits(bits);
  }
  return values;
}

void expect_bits(const GLTexture& texture, const std::vector<half>& expected) {
  int wrong = -1;
  texture.map_read([&](const ConstTexelView& view) {
    wrong = 0;
    for (int i = 0; i < 0x10000; ++i) wrong += view.row<std::uint16_t>(i / 512)[i % 512] != expected[i].bits();
  });
  EXPECT_EQ(wrong, 0) << to_string(texture.type());
}

TEST(Texture, EveryFiniteHalfSurvivesUploadAndRead) {
  for (const GLTexture::Type type : {GLTexture::FP16, GLTexture::FP16_COMPAT}) {
    expect_bits(GLPlainTexture(context(), type, 128, 128, {.data = all_halves(0)}), all_halves(0));
  }
}

TEST(Texture, EveryNormalHalfSurvivesACopyingFilter) {
  GLFilter copy = copy_filter();
  for (const GLTexture::Type from : {GLTexture::FP16, GLTexture::FP16_COMPAT}) {
    for (const GLTexture::Type to : {GLTexture::FP16, GLTexture::FP16_COMPAT}) {
      const GLPlainTexture input(context(), from, 128, 128, {.data = all_halves(1)});
      GLPlainTexture output(context(), to, 128, 128);
      copy.run({{"image", input}}, {output});
      expect_bits(output, all_halves(1));
    }
  }
}

TEST(Texture, BothHalfStoragesRoundToNearest) {
  const std::vector<float> values{1.0009F, -1.0004F, 2049.5F, 70000, -70000, 65519, INFINITY, NAN};
  const GLPlainTexture input(context(), GLTexture::FP32, 2, 1, {.data = values});
  for (const GLTexture::Type type : {GLTexture::FP16, GLTexture::FP16_COMPAT}) {
    if (type == GLTexture::FP16 && context().capabilities().lossy_halves) continue;  // it has no infinities
    GLPlainTexture output(context(), type, 2, 1);
    copy_filter().run({{"image", input}}, {output});
    EXPECT_THAT(texels(output),
                ElementsAre(1.0009765625F, -1, 2050, INFINITY, -INFINITY, 65504, INFINITY, testing::IsNan()));
  }
}

TEST(Texture, OddSizesWorkPaddedOrNot) {
  GLFilter copy = copy_filter();
  for (const GLTexture::Type type : kAllTypes) {
    for (const auto& size : {std::pair{1, 1}, {5, 3}, {2047, 1}, {1, 7}}) {
      for (const int padding : {0, 3}) {
        SCOPED_TRACE(testing::Message() << to_string(type) << ' ' << size.first << 'x' << size.second << '+'
                                        << padding);
        GLPlainTexture input(context(), type, size.first, size.second, {.row_padding = padding});
        GLPlainTexture output(context(), type, size.first, size.second, {.row_padding = 3 - padding});
        EXPECT_THAT(texels(input), Each(0));
        std::vector<float> expected;
        input.map_load([&](const TexelView& view) {
          EXPECT_EQ(view.stride, size.first + padding);
          for (int y = 0; y < view.height; ++y) {
            for (int i = 0; i < view.width * view.channels; ++i) {
              const int code = (y * 31 + i * 7 + 1) % 251;
              const auto value = static_cast<float>(code);
              if (view.type == DataType::float32) view.row<float>(y)[i] = value;
              if (view.type == DataType::float16) view.row<half>(y)[i] = half(value);
              if (view.type == DataType::int32) view.row<std::int32_t>(y)[i] = code;
              if (view.type == DataType::uint8) view.row<std::uint8_t>(y)[i] = code;
              expected.push_back(view.type == DataType::uint8 ? value / 255 : value);
            }
          }
        });
        copy.run({{"image", input}}, {output});
        EXPECT_EQ(texels(input), expected);
        EXPECT_EQ(texels(output), expected);
      }
    }
  }
}

TEST(Texture, LoadsPaddedDataWithOrWithoutTheLastPadding) {
  GLPlainTexture texture(context(), GLTexture::FP16, 1, 2, {.row_padding = 1});
  for (const int count : {12, 16}) {
    texture.clear();
    texture.loadData(ramp(count));
    EXPECT_THAT(texels(texture), ElementsAre(0, 1, 2, 3, 8, 9, 10, 11));
  }
  EXPECT_ERROR(texture.loadData(ramp(8)), shape_mismatch, "16 values", "has 8");
  EXPECT_ERROR(texture.loadData(std::vector<std::uint8_t>(16)), type_mismatch, "float16", "uint8");
  EXPECT_ERROR(GLPlainTexture(context(), GLTexture::UI8, 1, 1, {.data = std::vector<std::uint8_t>()}), shape_mismatch,
               "has 0");
}

TEST(Texture, ClearsToAValue) {
  for (const GLTexture::Type type : kAllTypes) {
    GLPlainTexture texture(context(), type, 1, 1);
    texture.clear({1, 0, 0, 1});
    std::vector<float> expected{1, 0, 0, 1};
    expected.resize(texture.channels());
    EXPECT_EQ(texels(texture), expected) << to_string(type);
  }
}

TEST(Texture, RefusesImpossibleSizes) {
  const int limit = context().capabilities().max_texture_size;
  EXPECT_ERROR(GLPlainTexture(context(), GLTexture::FP16, 0, 4), invalid_argument, "0x4");
  EXPECT_ERROR(GLPlainTexture(context(), GLTexture::FP16, 4, -1), invalid_argument, "4x-1");
  EXPECT_ERROR(GLPlainTexture(context(), GLTexture::FP16, limit + 1, 1), limit_exceeded, std::to_string(limit));
  EXPECT_ERROR(GLPlainTexture(context(), GLTexture::FP16, 1, 1, {.row_padding = -1}), invalid_argument, "row_padding");
  EXPECT_EQ(GLPlainTexture(context(), GLTexture::R8, limit, 1).width(), limit);
}

TEST(Texture, IsMoveOnly) {
  static_assert(!std::is_copy_constructible_v<GLPlainTexture> && std::is_nothrow_move_assignable_v<GLPlainTexture>);
  GLPlainTexture first(context(), GLTexture::FP16, 1, 1, {.data = ramp(4)});
  const GLPlainTexture second = std::move(first);
  EXPECT_EQ(texels(second), ramp(4));
  EXPECT_ERROR(first.width(), invalid_state, "moved from");  // NOLINT(bugprone-use-after-move)
}

TEST(Transfer, AViewChecksItsRows) {
  GLPlainTexture(context(), GLTexture::FP16_COMPAT, 2, 3).map_read([](const ConstTexelView& view) {
    EXPECT_EQ(view.type, DataType::float16);
    EXPECT_EQ(view.channels, 4);
    EXPECT_ERROR(view.row<float>(0), type_mismatch, "float16");
    EXPECT_ERROR(view.row<half>(3), invalid_argument, "row(3)");
  });
}

TEST(Transfer, BuffersAreReusedAndSurviveAThrowingCallback) {
  GLPlainTexture texture(context(), GLTexture::FP16, 3, 1, {.data = ramp(12)});
  texels(texture);
  const ContextStats before = context().stats();
  const auto refuse = [](const auto& /*view*/) { throw std::domain_error("the caller's own"); };
  for (int i = 0; i < 3; ++i) {
    EXPECT_THROW(texture.map_load(refuse), std::domain_error);
    EXPECT_THROW(texture.map_read(refuse), std::domain_error);
    EXPECT_THROW(texture.read_async().collect(refuse), std::domain_error);
    EXPECT_EQ(texels(texture), ramp(12));
  }
  EXPECT_EQ(context().stats().objects_created, before.objects_created);
  EXPECT_EQ(context().stats().live_objects, before.live_objects);
}

TEST(Transfer, CallbacksMayRunOtherTransfers) {
  const GLPlainTexture source(context(), GLTexture::FP32, 2, 1, {.data = ramp(8)});
  GLPlainTexture target(context(), GLTexture::FP32, 2, 1);
  GLPlainTexture other(context(), GLTexture::FP32, 2, 1);
  target.map_load([&](const TexelView& to) {
    other.loadData(ramp(8, 100));
    source.map_read([&](const ConstTexelView& from) {
      EXPECT_EQ(texels(other), ramp(8, 100));
      std::memcpy(to.data, from.data, 8 * sizeof(float));
    });
  });
  EXPECT_EQ(texels(target), ramp(8));
}

TEST(Transfer, SeveralReadsAreInFlightAtOnce) {
  std::vector<GLPBO> reads;
  {
    GLPlainTexture texture(context(), GLTexture::FP16, 5, 3);
    for (int frame = 0; frame < 20; ++frame) {
      texture.clear({static_cast<float>(frame), 0, 0, 0});
      reads.push_back(texture.read_async());
    }
  }
  context().finish();
  // Zink's last fence shows as passed only a moment after glFinish has returned.
  while (context().capabilities().renderer.starts_with("zink") && !reads.back().ready()) continue;
  for (int frame = 19; frame >= 0; --frame) {
    EXPECT_TRUE(reads[frame].ready());
    float seen = -1;
    reads[frame].collect([&](const ConstTexelView& view) { seen = view.row<half>(2)[16]; });
    EXPECT_EQ(seen, frame);
    EXPECT_FALSE(reads[frame].pending());
  }
}

TEST(Transfer, APixelBufferNamesItsMisuse) {
  GLPBO buffer(context());
  EXPECT_ERROR(buffer.ready(), invalid_state, "no read pending");
  EXPECT_ERROR(buffer.collect([](const ConstTexelView&) {}), invalid_state, "start_read");
  GLContext other;
  EXPECT_ERROR(buffer.start_read(GLPlainTexture(other, GLTexture::UI8, 1, 1)), wrong_context, "another context");
  buffer.start_read(GLPlainTexture(context(), GLTexture::UI8, 1, 1));
  EXPECT_TRUE(buffer.pending());
}

TEST(Transfer, AReadWaitsForADrawThatFollowsOneWhichSampledTheTexture) {
  const GLContext::Scope scope(context());
  GLFilter slow(context(), "slow",
                shader("TEXTURE_INPUT(image); TEXTURE_OUTPUT(0, o); uniform int steps;",
                       "vec4 x = TEXTURE_LOAD(image, at); for (int i = 0; i < steps; ++i) x = max(x, sin(x) - 9.0);"
                       "o = TEXTURE_STORE(x + 1.0);"));
  slow.set_uniform("steps", 300);
  GLPlainTexture first(context(), GLTexture::FP32, 32, 32);
  GLPlainTexture second(context(), GLTexture::FP32, 32, 32);
  GLPlainTexture last(context(), GLTexture::FP32, 32, 32);
  int count = 0;
  const auto expect_fresh = [&](const char* reader, const std::function<float()>& read) {
    for (int round = 0; round < 10; ++round) {
      slow.run({{"image", first}}, {second});
      slow.run({{"image", second}}, {first});
      slow.run({{"image", second}}, {last});
      EXPECT_EQ(read(), count += 2) << reader;
      context().finish();
    }
  };
  expect_fresh("the host", [&] { return texels(first).back(); });
  GLFilter vertices(
      context(), "vertices", shader("flat in float seen; TEXTURE_OUTPUT(0, o);", "o = TEXTURE_STORE(vec4(seen));"), {},
      {.vertex_shader = "#version 300 es\nin vec4 a_position; flat out float seen; TEXTURE_INPUT(image);"
                        "void main() { gl_Position = a_position; seen = TEXTURE_LOAD(image, ivec2(31)).x; }"});
  expect_fresh("a vertex shader", [&] {
    vertices.run({{"image", first}}, {second});
    return texels(second).back();
  });
  if (context().capabilities().es_minor_version < 1) return;
  GLComputeKernel kernel(context(), "kernel",
                         "layout(local_size_x = 1) in; TEXTURE_INPUT(image); buffer Seen { float seen; };"
                         "void main() { seen = TEXTURE_LOAD(image, ivec2(31)).x; }");
  GLBufferTensor seen(context(), {}, DataType::float32);
  expect_fresh("a compute shader", [&] {
    kernel.run({{"Seen", seen}}, {}, {{"image", first}});
    return GLMapGuard(seen, false).values<float>()[0];
  });
}

}  // namespace
}  // namespace gltensor::test
