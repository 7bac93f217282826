// Frames from the host's textures, with nobody waiting.
#include <deque>
#include <numeric>

#include "embedding/network.h"
#include "support/host.h"

namespace gltensor::test {
namespace {

using testing::ElementsAre;

std::vector<std::uint8_t> bytes_of(const GLTexture& texture) {
  return Tensor::from_texture(texture).read<std::uint8_t>();
}

TEST(Frames, GoThroughEglImagesWithNoCopy) {
  const Host host;
  GLContext adopted = GLContext::adopt_current({.debug = true});
  const GLuint name = host.texture(GL_RGBA8, 1, 1, GL_UNSIGNED_BYTE, "\1\2\3\4");
  const std::shared_ptr<void> image = host.image_of(name);
  const auto open = [&](void* handle) { return GLPlainTexture::from_egl_image(adopted, handle, GLTexture::UI8, 1, 1); };
  if (!adopted.capabilities().egl_images) {
    EXPECT_ERROR(open(image.get()), unsupported, "GL_OES_EGL_image");
    return;
  }
  GLPlainTexture shown = open(image.get());
  EXPECT_THAT(bytes_of(shown), ElementsAre(1, 2, 3, 4));
  full({1, 1, 4}, 9, DataType::uint8).write_to(shown);
  EXPECT_THAT(bytes_of(GLPlainTexture::wrap(adopted, name, GLTexture::UI8, 1, 1)), testing::Each(9));
  EXPECT_ERROR(open(nullptr), invalid_argument, "no EGLImage");
}

TEST(Frames, ComeFromAnExternalTextureWithItsTransform) {
  const Host host;
  GLContext adopted = GLContext::adopt_current({.debug = true});
  const GLuint plain = host.texture(GL_RGBA8, 2, 2, GL_UNSIGNED_BYTE, "AaaaBbbbCcccDddd");
  if (!adopted.capabilities().external_textures) {
    EXPECT_ERROR(GLExternalTexture::wrap(adopted, plain, 2, 2), unsupported, "external_essl3");
    return;
  }
  const std::shared_ptr<void> image = host.image_of(plain);
  GLuint name = 0;
  host.gl.GenTextures(1, &name);
  host.gl.BindTexture(GL_TEXTURE_EXTERNAL_OES, name);
  host.gl.EGLImageTargetTexture2DOES(GL_TEXTURE_EXTERNAL_OES, image.get());
  GLExternalTexture camera = GLExternalTexture::wrap(adopted, name, 2, 2, TextureFilter::linear);
  EXPECT_EQ(bytes_of(GLExternalTexture::from_egl_image(adopted, image.get(), 2, 2))[4], 'B');
  EXPECT_EQ(host.integer(GL_TEXTURE_BINDING_EXTERNAL_OES), name);

  const Tensor frame = Tensor::input(adopted, {2, 2, 4}, DataType::uint8);
  const Tensor matrix = Tensor::input(adopted, {16});
  Plan plan = compile({frame, matrix}, {to_pixels(flip(warp_texture(from_pixels(frame), matrix, {2, 2}), 2))});
  EXPECT_EQ(plan.passes().size(), 1);
  GLPlainTexture result(adopted, GLTexture::UI8, 2, 2);
  const auto shown_with = [&](const std::vector<float>& values) {
    plan.run({Tensor::from_texture(camera), Tensor::from(adopted, {16}, values)}, {result});
    const std::vector<std::uint8_t> bytes = bytes_of(result);
    return std::string(std::initializer_list<char>{static_cast<char>(bytes[0]), static_cast<char>(bytes[4]),
                                                   static_cast<char>(bytes[8]), static_cast<char>(bytes[12])});
  };
  EXPECT_EQ(shown_with({1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1}), "ABCD");
  EXPECT_EQ(shown_with({0, -2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 2, 2, 0, 2}), "CADB");

  GLFilter centre(adopted, "centre",
                  shader("TEXTURE_INPUT(image); TEXTURE_OUTPUT(0, o);",
                         "o = TEXTURE_STORE(TEXTURE_SAMPLE(image, vec2(0.25, 0.5)));"));
  centre.run({{"image", camera}}, {result});
  EXPECT_EQ(bytes_of(result)[0], 'B');
  EXPECT_ERROR(centre.run({{"image", result}}, {camera}), unsupported, "external");
  EXPECT_ERROR(camera.clear(), unsupported, "only be read");
  EXPECT_ERROR(GLExternalTexture::wrap(adopted, plain, 2, 2), invalid_argument, "GL_TEXTURE_EXTERNAL_OES");
}

TEST(Frames, AreCroppedExactlyFromAPaddedBuffer) {
  const Host host;
  GLContext adopted = GLContext::adopt_current({.debug = true});
  if (!adopted.capabilities().external_textures) GTEST_SKIP() << "there are no external textures";
  // A decoder's 1088 rows, each of which holds its number.
  std::vector<std::uint8_t> rows;
  for (int row = 0; row < 1088; ++row)
    rows.insert(rows.end(), {static_cast<std::uint8_t>(row), static_cast<std::uint8_t>(row / 256), 0, 0});
  const std::shared_ptr<void> image = host.image_of(host.texture(GL_RGBA8, 1, 1088, GL_UNSIGNED_BYTE, rows.data()));
  GLExternalTexture camera = GLExternalTexture::from_egl_image(adopted, image.get(), 1, 1080);
  const Tensor frame = Tensor::input(adopted, {1080, 1, 4}, DataType::uint8);
  Plan plan = compile({frame}, {sum(cast(frame, DataType::int32) * Tensor::constant({4}, {1, 256, 0, 0}), {1, 2})});

  constexpr float kShare = 1080.F / 1088;
  std::vector<std::int32_t> expected(1080);
  std::iota(expected.begin(), expected.end(), 0);
  camera.set_transform({1, 0, 0, 0, 0, kShare, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
  EXPECT_EQ(plan.run({Tensor::from_texture(camera)})[0].read<std::int32_t>(), expected);
  // Upside down, from the other end of the buffer.
  std::iota(expected.rbegin(), expected.rend(), 8);
  camera.set_transform({1, 0, 0, 0, 0, -kShare, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1});
  EXPECT_EQ(plan.run({Tensor::from_texture(camera)})[0].read<std::int32_t>(), expected);
  EXPECT_EQ(bytes_of(camera)[0], 1087 % 256);

  GLPlainTexture result(adopted, GLTexture::UI8, 1, 1);
  GLFilter(
      adopted, "last",
      shader("TEXTURE_INPUT(image); TEXTURE_OUTPUT(0, o);", "o = TEXTURE_STORE(TEXTURE_SAMPLE(image, vec2(0.9999)));"))
      .run({{"image", camera}}, {result});
  EXPECT_EQ(bytes_of(result)[0], 8);
  EXPECT_ERROR(camera.set_transform({1, 0, 0, 0.5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}), invalid_argument,
               "column-major");
}

TEST(Frames, AreInFlightTogetherAndNothingWaitsForThem) {
  const Host host;
  static int waits = 0;
  static GladGLES2Context real;
  real = host.gl;
  const auto finish = +[] { ++waits; };
  const auto map = +[](GLenum target, GLintptr offset, GLsizeiptr size, GLbitfield access) {
    waits += (access & GL_MAP_INVALIDATE_BUFFER_BIT) == 0;
    return real.MapBufferRange(target, offset, size, access);
  };
  const GLLoader loader = [others = host.loader_with("glFinish", finish), map](const char* name) {
    return name == std::string_view("glMapBufferRange") ? reinterpret_cast<void*>(map) : others(name);
  };
  GLContext adopted = GLContext::adopt_current(loader);
  Model model = small_network().load();
  waits = 0;
  std::deque<TensorRead> reads;
  for (int frame = 0; frame < 8; ++frame)
    reads.push_back(model.run(adopted, {test_frame(adopted, 6, static_cast<float>(frame))})[0].read_async());
  EXPECT_EQ(waits, 0);
  while (!reads.back().ready()) continue;
  for (int frame = 0; frame < 8; ++frame) {
    EXPECT_EQ(reads[frame].get<float>(),
              model.run(adopted, {test_frame(adopted, 6, static_cast<float>(frame))})[0].read<float>());
  }
  EXPECT_ERROR(reads[0].get<std::int32_t>(), type_mismatch, "float32");
  EXPECT_THAT(full({2}, 1, DataType::boolean).read_async().get<bool>(), ElementsAre(true, true));
}

TEST(Slices, GiveTheResultOfAWholeRunInBoundedSteps) {
  const Model model = small_network().load();
  const Tensor input = Tensor::input(context(), {1, 4, 40, 40});
  Plan plan = compile({input}, {model({input})[0], input * 2});
  const Tensor frame = test_frame(context(), 40);
  const std::vector<float> expected = plan.run({frame})[0].read<float>();
  for (const std::int64_t parts : {std::int64_t{1}, std::int64_t{10}, plan.work() + 1}) {
    PlanRun run = plan.start({frame});
    int slices = 1;
    for (; !run.advance(plan.work() / parts); ++slices) {
      // Work that uses the same programs may come in between.
      if (slices == 1) static_cast<void>(model({frame})[0].eval());
      EXPECT_ERROR(run.outputs(), invalid_state, "not done");
    }
    EXPECT_EQ(run.outputs()[0].read<float>(), expected);
    EXPECT_GE(slices, std::min<std::int64_t>(parts, 40));
    EXPECT_LE(slices, parts == 1 ? 1 : 2 * parts);
  }
}

TEST(Slices, MayBeAbandonedAndGuardTheirInputs) {
  GLPlainTexture source(context(), GLTexture::UI8, 4, 4);
  GLPlainTexture target(context(), GLTexture::UI8, 4, 4);
  const Tensor input = Tensor::input(context(), {4, 4, 4}, DataType::uint8);
  std::optional<Plan> plan = compile({input}, {input + 7});
  {
    PlanRun run = plan->start({Tensor::from_texture(source)});
    EXPECT_FALSE(run.advance(1));
    EXPECT_ERROR(plan->run({Tensor::from_texture(source)}), invalid_state, "not done");
  }
  PlanRun spoiled = plan->start({Tensor::from_texture(source)});
  source.clear();
  EXPECT_ERROR(spoiled.advance(1), invalid_state, "written to");
  EXPECT_ERROR(spoiled.advance(1), invalid_state, "failed");
  PlanRun last = plan->start({Tensor::from_texture(source)}, {target});
  plan.reset();
  while (!last.advance(1)) continue;
  EXPECT_THAT(bytes_of(target), testing::Each(7));
}

TEST(Frames, LeaveTheObjectCountsFlat) {
  GLContext own;
  std::vector<std::pair<std::size_t, std::size_t>> counts;
  for (int cycle = 0; cycle < 12; ++cycle) {
    Model model = small_network().load();
    for (int frame = 0; frame < 20; ++frame)
      static_cast<void>(model.run(own, {test_frame(own, 4 + cycle % 3)})[0].read_async().get<float>());
    if (cycle % 3 == 2) counts.emplace_back(own.stats().live_objects, own.stats().live_bytes);
  }
  EXPECT_EQ(counts[3], counts[2]);
  EXPECT_EQ(counts[2], counts[1]);
}

}  // namespace
}  // namespace gltensor::test
