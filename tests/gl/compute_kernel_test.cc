#include "support/host.h"

namespace gltensor::test {
namespace {

using testing::ElementsAre;

constexpr const char* kScale = R"(#version 310 es
layout(local_size_x = $(WIDTH)) in;
layout(std430, binding = 0) readonly buffer Source { float source[]; };
layout(std430, binding = 3) writeonly buffer Result { float values[]; } result;
layout(std430, binding = 1) buffer Unused { float unused; };
layout(std140) uniform Offset { vec4 offset; };
uniform float gain;
void main() {
  uint row = gl_WorkGroupID.x;
  uint column = gl_LocalInvocationID.x;
  result.values[row * ($(WIDTH)u + 2u) + column] = source[row * $(WIDTH)u + column] * gain + offset.x;
})";

bool can_compute(const GLContext& owner) { return owner.capabilities().es_minor_version >= 1; }

TEST(ComputeKernel, NeedsEs31) {
  GLContext minimal({.profile = Profile::minimal});
  EXPECT_ERROR(GLComputeKernel(minimal, "scale", kScale, {{"WIDTH", "4"}}), unsupported, "kernel \"scale\"", "ES 3.1");
}

TEST(ComputeKernel, TakesDataFromAFilterToATensorWithNoCopyToTheHost) {
  const Host host;
  static PFNGLMAPBUFFERRANGEPROC real = nullptr;
  static int mappings = 0;
  real = host.gl.MapBufferRange;
  const auto counting = [](GLenum target, GLintptr offset, GLsizeiptr size, GLbitfield access) {
    ++mappings;
    return real(target, offset, size, access);
  };
  GLContext adopted = GLContext::adopt_current(host.loader_with("glMapBufferRange", +counting), {.debug = true});
  if (!can_compute(adopted)) GTEST_SKIP() << "this is ES 3.0";
  GLFilter draw(adopted, "draw",
                shader("TEXTURE_OUTPUT(0, o);", "o = TEXTURE_STORE(vec4(0, 1, 2, 3) + float(at.y * 4));"));
  GLComputeKernel kernel(adopted, "scale", kScale, {{"WIDTH", "4"}});
  kernel.set_uniform("gain", 2.F);
  kernel.attach_uniform_buffer<float>("Offset", [](std::span<float> offset) { offset[0] = 0.5F; });
  GLPlainTexture picture(adopted, GLTexture::FP32, 1, 2);
  GLBufferTensor source(adopted, {2, 1, 4}, DataType::float32);
  GLBufferTensor result(adopted, {2, 4}, DataType::float32, {.left = 2});
  host.gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, 3, source.gc_buffer());

  mappings = 0;
  draw.run({}, {picture});
  Tensor::from_texture(picture).write_to(source);
  kernel.run({{"Source", source}, {"Result", result}}, {.x = 2});
  result.set_needs_shifting(true);
  const Tensor unshifted = Tensor::from_buffer(result).eval();
  result.shift();
  const Tensor shifted = Tensor::from_buffer(result).eval();
  EXPECT_EQ(mappings, 0);

  for (const Tensor& values : {unshifted, shifted}) {
    EXPECT_THAT(values.read<float>(), ElementsAre(0.5, 2.5, 4.5, 6.5, 8.5, 10.5, 12.5, 14.5));
  }
  EXPECT_THAT(GLMapGuard(result).values<float>(), ElementsAre(0, 0, 0.5, 2.5, 4.5, 6.5, 0, 0, 8.5, 10.5, 12.5, 14.5));
  GLint bound = 0;
  host.gl.GetIntegeri_v(GL_SHADER_STORAGE_BUFFER_BINDING, 3, &bound);
  EXPECT_EQ(bound, source.gc_buffer());
  EXPECT_EQ(host.integer(GL_SHADER_STORAGE_BUFFER_BINDING), source.gc_buffer());
}

TEST(ComputeKernel, ReadsTexturesTablesAndItsOwnEarlierRuns) {
  if (!can_compute(context())) GTEST_SKIP() << "this is ES 3.0";
  GLComputeKernel kernel(context(), "add", R"(
    layout(local_size_x = 1) in;
    TEXTURE_INPUT(image);
    LUT_INPUT(table);
    buffer Total { float total; };
    void main() { total += TEXTURE_LOAD(image, ivec2(0)).w + LUT_LOOKUP(table, -1); })");
  const GLPlainTexture image(context(), GLTexture::FP16_COMPAT, 1, 1, {.data = ramp(4)});
  GLLut table(context(), 2, DataType::int16);
  GLMapGuard(table).values<std::int16_t>()[0] = 100;
  GLBufferTensor total(context(), {}, DataType::float32);
  for (int i = 0; i < 10; ++i) kernel.run({{"Total", total}}, {}, {{"image", image}, {"table", table.texture()}});
  EXPECT_THAT(GLMapGuard(total, false).values<float>(), ElementsAre(1030));
}

TEST(ComputeKernel, NamesEachMistake) {
  GLContext own;
  if (!can_compute(own)) GTEST_SKIP() << "this is ES 3.0";
  const auto make = [&](const std::string& declarations, const std::string& body) {
    return GLComputeKernel(
        own, "k", "#version 310 es\nlayout(local_size_x = 1) in;\n" + declarations + "\nvoid main() {" + body + "}");
  };
  EXPECT_ERROR(GLComputeKernel(own, "k", kScale), unknown_name, "WIDTH");
  EXPECT_ERROR(make("", "oops;"), bad_shader, "kernel \"k\"", "compute shader", "4");
  EXPECT_ERROR(make("buffer A { int a; }; buffer B { int b; };", "a = b;"), bad_shader, "\"A\" and \"B\"", "binding");
  EXPECT_ERROR(make("layout(rgba8) uniform writeonly highp image2D picture;", ""), unsupported, "\"picture\"");

  GLComputeKernel kernel = make("layout(std430) buffer A { int a[8]; };", "a[7] = 1;");
  GLBufferTensor tensor(own, {8}, DataType::int32);
  GLBufferTensor small(own, {4}, DataType::int32);
  GLBufferTensor foreign(context(), {8}, DataType::int32);
  EXPECT_ERROR(kernel.run({}, {}), unbound, "\"A\"");
  EXPECT_ERROR(kernel.run({{"a", tensor}}, {}), unknown_name, "\"a\"", "\"A\"");
  EXPECT_ERROR(kernel.run({{"A", tensor}, {"A", tensor}}, {}), invalid_argument, "twice");
  EXPECT_ERROR(kernel.run({{"A", small}}, {}), shape_mismatch, "32 bytes", "16");
  EXPECT_ERROR(kernel.run({{"A", foreign}}, {}), wrong_context, "\"A\"");
  EXPECT_ERROR(kernel.run({{"A", tensor}}, {.y = -1}), invalid_argument, "along y");
  EXPECT_ERROR(kernel.run({{"A", tensor}}, {.z = INT32_MAX}), limit_exceeded, "along z");
  EXPECT_ERROR(kernel.set_uniform("gain", 1), unknown_name, "kernel \"k\"", "gain");
  const GLMapGuard guard(tensor);
  EXPECT_ERROR(kernel.run({{"A", tensor}}, {}), invalid_state, "\"A\"", "mapped");
  EXPECT_THAT(guard.values<std::int32_t>(), testing::Each(0));
}

TEST(ComputeKernel, ABlockWithNoLayoutIsPackedTightly) {
  if (!can_compute(context())) GTEST_SKIP() << "this is ES 3.0";
  GLComputeKernel kernel(context(), "count", R"(#version 310 es
layout(local_size_x = 4) in;
layout(binding = 0) buffer Result { float values[]; };
layout(binding = 1) buffer Unread { float unread; };
void main() { values[gl_LocalInvocationID.x] = float(gl_LocalInvocationID.x); })");
  GLBufferTensor result(context(), {4}, DataType::float32);
  kernel.run({{"Result", result}}, {});
  EXPECT_THAT(Tensor::from_buffer(result).read<float>(), ElementsAre(0, 1, 2, 3));
}

}  // namespace
}  // namespace gltensor::test
