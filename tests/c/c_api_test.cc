#include <thread>

#include "gltensor/c/gltensor.h"
#include "support/host.h"
#include "tflite/builder.h"

namespace gltensor::test {
namespace {

using testing::ElementsAre;

#define ASSERT_OK(call) ASSERT_EQ(call, GLT_OK) << glt_last_error()
#define EXPECT_STATUS(call, status, part) \
  EXPECT_EQ(call, status);                \
  EXPECT_THAT(glt_last_error(), testing::HasSubstr(part))

template <class Struct>
Struct sized() {
  Struct made{};
  made.struct_size = sizeof made;
  return made;
}

class CApi : public testing::Test {
 protected:
  void SetUp() override { ASSERT_OK(glt_context_create(nullptr, &gl)); }
  void TearDown() override {
    glt_context_destroy(gl);
    for (glt_texture* made : textures_) glt_texture_destroy(made);
    for (glt_tensor* made : tensors_) glt_tensor_destroy(made);
    glt_model_destroy(model);
  }

  glt_texture* texture(int storage, int width, int height) {
    auto info = sized<glt_texture_info>();
    std::tie(info.storage, info.width, info.height) = std::tuple(storage, width, height);
    EXPECT_EQ(glt_texture_create(gl, &info, &textures_.emplace_back()), GLT_OK) << glt_last_error();
    return textures_.back();
  }

  glt_tensor* borrowed(const std::vector<float>& values) {
    auto info = sized<glt_tensor_info>();
    info.rank = 1;
    info.shape[0] = std::ssize(values);
    EXPECT_EQ(glt_tensor_borrow(&info, values.data(), values.size() * sizeof(float), &tensors_.emplace_back()), GLT_OK);
    return tensors_.back();
  }

  void load(const std::string& bytes) { ASSERT_OK(glt_model_load_memory(bytes.data(), bytes.size(), nullptr, &model)); }

  /// Destroys it too.
  static std::vector<float> values_of(glt_tensor* tensor) {
    auto info = sized<glt_tensor_info>();
    EXPECT_EQ(glt_tensor_get_info(tensor, &info), GLT_OK) << glt_last_error();
    std::vector<float> values(info.bytes / sizeof(float));
    EXPECT_EQ(glt_tensor_read(tensor, values.data(), info.bytes), GLT_OK) << glt_last_error();
    glt_tensor_destroy(tensor);
    return values;
  }

  static ModelBuilder negation() {
    return ModelBuilder().input("x", {-1}).node("Neg", {"x"}, {"y"}).output("y").output("x");
  }

  glt_context* gl = nullptr;
  glt_model* model = nullptr;

 private:
  std::vector<glt_texture*> textures_;
  std::vector<glt_tensor*> tensors_;
};

TEST_F(CApi, RunsAFilterWithTagsUniformsAndABlock) {
  const std::string source = shader(
      "TEXTURE_INPUT(image); TEXTURE_OUTPUT(0, result); uniform float gain; uniform ivec2 steps; uniform uint more;"
      "uniform bvec2 flags; layout(std140) uniform Tint { vec4 tint; };",
      "result = TEXTURE_STORE(TEXTURE_LOAD(image, at) * gain + tint + vec4(steps, more, flags.y ? $(LIFT) : 0));");
  const glt_tag tag{"LIFT", "7"};
  auto options = sized<glt_filter_options>();
  std::tie(options.name, options.tags, options.tag_count) = std::tuple("grade", &tag, 1);
  glt_filter* filter = nullptr;
  EXPECT_STATUS(glt_filter_create(gl, source.c_str(), nullptr, &filter), GLT_UNKNOWN_NAME, "LIFT");
  ASSERT_OK(glt_filter_create(gl, source.c_str(), &options, &filter));
  const float gain = 2;
  const std::array<int, 2> pair{0, 256};
  const std::vector<float> tint = ramp(4, 10);
  ASSERT_OK(glt_filter_set_uniform(filter, "gain", GLT_UNIFORM_FLOAT, &gain, 1));
  ASSERT_OK(glt_filter_set_uniform(filter, "steps", GLT_UNIFORM_INT, pair.data(), 2));
  ASSERT_OK(glt_filter_set_uniform(filter, "more", GLT_UNIFORM_UINT, &pair[1], 1));
  ASSERT_OK(glt_filter_set_uniform(filter, "flags", GLT_UNIFORM_BOOL, pair.data(), 2));
  EXPECT_STATUS(glt_filter_set_uniform(filter, "gain", GLT_UNIFORM_INT, pair.data(), 1), GLT_TYPE_MISMATCH, "grade");
  EXPECT_STATUS(glt_filter_set_block(filter, "Tint", tint.data(), 12), GLT_SHAPE_MISMATCH, "16 bytes");
  ASSERT_OK(glt_filter_set_block(filter, "Tint", tint.data(), 16));

  const glt_filter_input input{"image", texture(GLT_STORAGE_RGBA32F, 1, 1)};
  glt_texture* output = texture(GLT_STORAGE_RGBA32F, 1, 1);
  std::vector<float> texel = ramp(4);
  ASSERT_OK(glt_texture_write(input.texture, texel.data(), 16, 0));
  ASSERT_OK(glt_filter_run(filter, &input, 1, &output, 1));
  ASSERT_OK(glt_texture_read(output, texel.data(), 16, 0));
  EXPECT_THAT(texel, ElementsAre(10, 269, 272, 26));
  EXPECT_STATUS(glt_filter_run(filter, &input, 1, &input.texture, 1), GLT_FEEDBACK_LOOP, "grade");
  ASSERT_OK(glt_filter_destroy(filter));
}

TEST_F(CApi, RowsMayBePaddedAndMustFit) {
  glt_texture* bytes = texture(GLT_STORAGE_R8, 3, 2);
  ASSERT_OK(glt_texture_write(bytes, "abc..def", 8, 5));
  std::string read = "-------";
  ASSERT_OK(glt_texture_read(bytes, read.data(), read.size(), 4));
  EXPECT_EQ(read, "abc-def");
  EXPECT_STATUS(glt_texture_read(bytes, read.data(), 6, 4), GLT_SHAPE_MISMATCH, "6 bytes");
  EXPECT_STATUS(glt_texture_write(bytes, "abcdef", 6, 2), GLT_INVALID_ARGUMENT, "row_bytes");
  EXPECT_STATUS(glt_texture_write(bytes, "abcdef", 6, SIZE_MAX), GLT_SHAPE_MISMATCH, "2 rows");
  auto info = sized<glt_texture_info>();
  ASSERT_OK(glt_texture_get_info(bytes, &info));
  EXPECT_EQ(std::tuple(info.width, info.height, info.storage), std::tuple(3, 2, int{GLT_STORAGE_R8}));
  EXPECT_NE(info.gl_name, 0U);
}

TEST_F(CApi, BorrowedMemoryIsReadAtEachRunAndNotAfter) {
  load(negation().bytes());
  std::vector<float> memory{1, 2, 3};
  glt_tensor* input = borrowed(memory);
  std::array<glt_tensor*, 2> first{};
  std::array<glt_tensor*, 2> second{};
  ASSERT_OK(glt_model_run(model, gl, &input, 1, first.data(), 2));
  memory[0] = 10;
  ASSERT_OK(glt_model_run(model, gl, &input, 1, second.data(), 2));
  memory[0] = 100;
  for (std::int32_t is_ready = 0; is_ready == 0;) ASSERT_OK(glt_tensor_poll(first[0], &is_ready));
  EXPECT_STATUS(glt_tensor_read(second[0], memory.data(), 8), GLT_SHAPE_MISMATCH, "12 bytes");
  EXPECT_THAT(values_of(first[0]), ElementsAre(-1, -2, -3));
  EXPECT_THAT(values_of(first[1]), ElementsAre(1, 2, 3));
  EXPECT_THAT(values_of(second[0]), ElementsAre(-10, -2, -3));
  EXPECT_THAT(values_of(second[1]), ElementsAre(10, 2, 3));
  EXPECT_STATUS(glt_model_run(model, gl, &input, 1, first.data(), 1), GLT_INVALID_ARGUMENT, "2 outputs");
  EXPECT_EQ(first[0], nullptr);
}

TEST_F(CApi, AnOutputsPlaceMayHoldTheInput) {
  load(ModelBuilder().input("x", {2}).node("Add", {"x", "x"}, {"y"}).output("y").bytes());
  const std::vector<float> memory{1, 2};
  glt_tensor* state = borrowed(memory);
  ASSERT_OK(glt_model_run(model, gl, &state, 1, &state, 1));
  EXPECT_THAT(values_of(state), ElementsAre(2, 4));
}

TEST_F(CApi, DescribesAndRunsASavedPlan) {
  const Folder folder;
  negation().load().save_plan(folder / "p", Capabilities(), {full({2}, 0)});
  glt_plan* plan = nullptr;
  EXPECT_STATUS(glt_plan_load_memory(gl, "junk", 4, &plan), GLT_BAD_FILE, "not a saved plan");
  ASSERT_OK(glt_plan_load(gl, (folder / "p").c_str(), &plan));
  std::pair<std::size_t, std::size_t> counts;
  ASSERT_OK(glt_plan_get_counts(plan, &counts.first, &counts.second));
  EXPECT_THAT(counts, testing::Pair(1, 2));
  auto info = sized<glt_tensor_info>();
  ASSERT_OK(glt_plan_get_output(plan, 0, &info));
  EXPECT_STREQ(info.name, "y");
  EXPECT_STATUS(glt_plan_get_input(plan, 1, &info), GLT_INVALID_ARGUMENT, "there are 1");
  ASSERT_OK(glt_plan_get_input(plan, 0, &info));
  const std::array<float, 2> values{5, -6};
  glt_tensor* input = nullptr;
  ASSERT_OK(glt_tensor_create(&info, values.data(), info.bytes, &input));
  std::array<glt_tensor*, 2> outputs{};
  ASSERT_OK(glt_plan_run(plan, &input, 1, outputs.data(), 2));
  ASSERT_OK(glt_plan_destroy(plan));
  EXPECT_THAT(values_of(outputs[0]), ElementsAre(-5, 6));
  EXPECT_EQ(values_of(outputs[1]), values_of(input));
}

TEST_F(CApi, TexturesGoThroughAModelWithNothingMadeAfterTheFirstFrame) {
  load(ModelBuilder().input("x", {1, 3, -1, -1}).node("Neg", {"x"}, {"y"}).output("y").bytes());
  auto input = sized<glt_tensor_info>();
  ASSERT_OK(glt_model_get_input(model, 0, &input));
  EXPECT_THAT(std::vector(input.shape, input.shape + input.rank), ElementsAre(1, 3, -1, -1));
  input.shape[2] = input.shape[3] = 6;
  for (int i = 0; i < 3; ++i) input.mean[i] = input.deviation[i] = 127.5F;
  auto options = sized<glt_picture_options>();
  std::tie(options.is_bgr, options.fit) = std::pair(1, GLT_FIT_PAD);
  glt_texture* camera = texture(GLT_STORAGE_RGBA8, 12, 4);
  glt_texture* screen = texture(GLT_STORAGE_RGBA8, 6, 2);
  std::array<glt_context_info, 3> after{};
  for (int frame = 0; frame < 3; ++frame) {
    const std::vector<std::uint32_t> pixels(48, 0xff302010 + frame);
    ASSERT_OK(glt_texture_write(camera, pixels.data(), 192, 0));
    glt_tensor* image = nullptr;
    glt_tensor* result = nullptr;
    ASSERT_OK(glt_tensor_from_texture(camera, &input, &options, &image));
    ASSERT_OK(glt_model_run(model, gl, &image, 1, &result, 1));
    ASSERT_OK(glt_tensor_to_texture(result, &input, &options, screen));
    std::vector<std::uint32_t> shown(12);
    ASSERT_OK(glt_texture_read(screen, shown.data(), 48, 0));
    EXPECT_THAT(shown, testing::Each(0xffcfdfef - frame));
    const std::vector<float> seen = values_of(image);
    EXPECT_EQ(seen[0], -1) << "a black bar";
    EXPECT_NEAR(seen[14], 0x30 / 127.5 - 1, 1e-5) << "blue comes first";
    glt_tensor_destroy(result);
    after[frame] = sized<glt_context_info>();
    ASSERT_OK(glt_context_get_info(gl, &after[frame]));
  }
  EXPECT_EQ(after[2].programs_compiled, after[0].programs_compiled);
  EXPECT_EQ(after[2].gpu_bytes, after[0].gpu_bytes);
}

TEST_F(CApi, NullAndWrongHandlesAreErrors) {
  glt_texture* gone = texture(GLT_STORAGE_RGBA8, 1, 1);
  ASSERT_OK(glt_texture_destroy(gone));
  glt_texture* alive = texture(GLT_STORAGE_RGBA8, 1, 1);
  std::array<char, 4> texel{};
  EXPECT_STATUS(glt_texture_read(nullptr, texel.data(), 4, 0), GLT_BAD_HANDLE, "texture is null");
  EXPECT_STATUS(glt_texture_read(gone, texel.data(), 4, 0), GLT_BAD_HANDLE, "destroyed");
  EXPECT_STATUS(glt_texture_destroy(gone), GLT_BAD_HANDLE, "destroyed");
  EXPECT_STATUS(glt_texture_destroy(reinterpret_cast<glt_texture*>(gl)), GLT_BAD_HANDLE,
                "a context was given for a texture");
  EXPECT_STATUS(glt_context_finish(reinterpret_cast<glt_context*>(&texel)), GLT_BAD_HANDLE, "no handle");
  EXPECT_STATUS(glt_texture_read(alive, nullptr, 4, 0), GLT_INVALID_ARGUMENT, "`texels` is null");
  EXPECT_STATUS(glt_context_create(nullptr, nullptr), GLT_INVALID_ARGUMENT, "`context` is null");
  EXPECT_STATUS(glt_model_load(nullptr, nullptr, &model), GLT_INVALID_ARGUMENT, "`file` is null");
  EXPECT_STATUS(glt_model_load("absent", nullptr, &model), GLT_BAD_FILE, "absent");
  EXPECT_EQ(glt_plan_destroy(nullptr), GLT_OK);

  ASSERT_OK(glt_context_destroy(gl));
  EXPECT_STATUS(glt_texture_read(alive, texel.data(), 4, 0), GLT_INVALID_STATE, "destroyed");
  EXPECT_STREQ(glt_status_name(GLT_INVALID_STATE), "invalid_state");
  EXPECT_STREQ(glt_status_name(-1), "unknown");
}

TEST_F(CApi, StructsOfLaterReleasesServeUnlessTheyAskForMore) {
  struct {
    glt_texture_info info = sized<glt_texture_info>();
    std::uint64_t later = 0;
  } grown;
  grown.info.struct_size = sizeof grown;
  grown.info.width = grown.info.height = 2;
  glt_texture* made = nullptr;
  ASSERT_OK(glt_texture_create(gl, &grown.info, &made));
  grown.later = 1;
  glt_texture* refused = made;
  EXPECT_STATUS(glt_texture_create(gl, &grown.info, &refused), GLT_UNSUPPORTED, "newer");
  EXPECT_EQ(refused, nullptr);
  ASSERT_OK(glt_texture_get_info(made, &grown.info));
  EXPECT_EQ(grown.later, 0U);
  grown.info.storage = 99;
  EXPECT_STATUS(glt_texture_create(gl, &grown.info, &refused), GLT_INVALID_ARGUMENT, "`storage` is 99");
  grown.info.struct_size = 0;
  EXPECT_STATUS(glt_texture_get_info(made, &grown.info), GLT_INVALID_ARGUMENT, "struct_size");
  glt_texture_destroy(made);
}

TEST_F(CApi, AdoptsAContextThroughALoaderAndLogs) {
  const Host host;
  struct Callbacks {
    GLLoader loader;
    std::string log{};
  } callbacks{host.egl->loader()};
  auto options = sized<glt_context_options>();
  options.kind = GLT_CONTEXT_ADOPT;
  options.user = &callbacks;
  options.loader = [](const char* name, void* user) { return static_cast<Callbacks*>(user)->loader(name); };
  options.log = [](std::int32_t /*level*/, const char* message, void* user) {
    static_cast<Callbacks*>(user)->log += message;
  };
  glt_context* adopted = nullptr;
  ASSERT_OK(glt_context_create(&options, &adopted));
  host.gl.Enable(0);
  ASSERT_OK(glt_context_finish(adopted));
  EXPECT_THAT(callbacks.log, testing::HasSubstr("GL_INVALID_ENUM"));
  EXPECT_EQ(glt_context_finish(nullptr), GLT_BAD_HANDLE);
  std::thread([&] { EXPECT_STATUS(glt_context_finish(adopted), GLT_WRONG_THREAD, "another thread"); }).join();
  EXPECT_THAT(glt_last_error(), testing::HasSubstr("null")) << "each thread has its own";
  ASSERT_OK(glt_context_destroy(adopted));
}

TEST_F(CApi, APolledReadKeepsTheTexelsOfItsStart) {
  glt_texture* image = texture(GLT_STORAGE_RGBA8, 1, 1);
  std::array<std::uint8_t, 4> texel{1, 2, 3, 4};
  std::int32_t is_ready = 0;
  ASSERT_OK(glt_context_begin_scope(gl));
  ASSERT_OK(glt_context_begin_scope(gl));
  ASSERT_OK(glt_texture_write(image, texel.data(), texel.size(), 0));
  ASSERT_OK(glt_texture_poll(image, &is_ready));
  texel.fill(9);
  ASSERT_OK(glt_texture_write(image, texel.data(), texel.size(), 0));
  std::thread([&] { EXPECT_STATUS(glt_context_end_scope(gl), GLT_INVALID_STATE, "no scope"); }).join();
  ASSERT_OK(glt_context_end_scope(gl));
  ASSERT_OK(glt_context_end_scope(gl));
  EXPECT_STATUS(glt_context_end_scope(gl), GLT_INVALID_STATE, "no scope");
  ASSERT_OK(glt_context_finish(gl));
  ASSERT_OK(glt_texture_poll(image, &is_ready));
  EXPECT_EQ(is_ready, 1);
  ASSERT_OK(glt_texture_read(image, texel.data(), texel.size(), 0));
  EXPECT_THAT(texel, ElementsAre(1, 2, 3, 4));
  ASSERT_OK(glt_texture_read(image, texel.data(), texel.size(), 0));
  EXPECT_THAT(texel, testing::Each(9));
}

}  // namespace
}  // namespace gltensor::test
