// The GL calls that a frame makes.
#include "support/host.h"
#include "support/reference.h"

namespace gltensor::test {
namespace {

/// Branches, a residual, a squeeze-excite block and a softmax, in sizes that fill no cell.
Tensor network(const Tensor& x) {
  generator().seed(1);
  const auto layer = [](const Tensor& from, std::int64_t channels, int side) {
    return tanh(conv2d(from, noise({channels, from.shape()[1], side, side}).constant() / 8, {.padding = side / 2}));
  };
  const Tensor stem = layer(x, 10, 3);
  const Tensor joined = concat({layer(stem, 3, 1), layer(layer(stem, 21, 1), 7, 3)}, 1) + stem;
  return softmax(joined * layer(layer(mean(joined, {2, 3}, {.keep_dims = true}), 5, 1), 10, 1), 1);
}

GladGLES2Context native_gl;
int barriers = 0;

/// Mesa has no texture barrier in ES. To wait for all draws does what one does, and more.
GLLoader with_barriers(const Host& host) {
  native_gl = host.gl;
  const auto extension = +[](GLenum name, GLuint index) {
    const bool is_spare = std::string_view(reinterpret_cast<const char*>(native_gl.GetStringi(name, index))) ==
                          "GL_EXT_texture_filter_anisotropic";
    return is_spare ? reinterpret_cast<const GLubyte*>("GL_NV_texture_barrier") : native_gl.GetStringi(name, index);
  };
  const auto barrier = +[] { ++barriers, native_gl.Finish(); };
  return [others = host.loader_with("glGetStringi", extension), barrier](const char* name) {
    return name == std::string_view("glTextureBarrierNV") ? reinterpret_cast<void*>(barrier) : others(name);
  };
}

TEST(Frame, IsRightWithItsTensorsInAnArena) {
  const Host host;
  GLContext adopted = with_traits_of(
      "NVIDIA", GLContext::adopt_current(with_barriers(host), {.profile = Profile::native, .debug = true}));
  ASSERT_TRUE(adopted.capabilities().texture_barriers);
  const std::array frames{noise({2, 5, 9, 19}), noise({2, 5, 9, 19})};
  const Tensor input = Tensor::input(adopted, frames[0].shape);
  for (const Precision precision : {Precision::fp32, Precision::fp16}) {
    Plan plan = compile({input}, {network(input)}, {precision});
    for (const Array& frame : frames) {
      barriers = 0;
      const Array found = Array::of(plan.run({frame.constant()})[0]);
      EXPECT_TRUE(agree(found, Array::of(network(frame.constant())), 0, precision == Precision::fp32 ? 1e-5 : 5e-3));
      EXPECT_GE(barriers, 3);
    }
  }
}

int bindings = 0;
int repeats = 0;

void note(GLenum binding, GLuint name) {
  GLint bound = 0;
  native_gl.GetIntegerv(binding, &bound);
  ++bindings;
  repeats += static_cast<GLuint>(bound) == name;
}

TEST(Frame, BindsNothingThatIsBoundAlready) {
  const Host host;
  native_gl = host.gl;
  const auto program = +[](GLuint name) { note(GL_CURRENT_PROGRAM, name), native_gl.UseProgram(name); };
  const auto sampler = +[](GLuint unit, GLuint name) { ++bindings, native_gl.BindSampler(unit, name); };
  const auto texture = +[](GLenum target, GLuint name) {
    note(target == GL_TEXTURE_2D ? GL_TEXTURE_BINDING_2D : GL_TEXTURE_BINDING_2D_ARRAY, name);
    native_gl.BindTexture(target, name);
  };
  const GLLoader loader = [=, others = host.loader_with("glUseProgram", program)](const char* name) {
    if (name == std::string_view("glBindSampler")) return reinterpret_cast<void*>(sampler);
    return name == std::string_view("glBindTexture") ? reinterpret_cast<void*>(texture) : others(name);
  };
  GLContext adopted = GLContext::adopt_current(loader, {.debug = false});
  const auto calls_for = [&](int passes) {
    const Tensor input = Tensor::input(adopted, {2});
    Tensor output = input;
    for (int pass = 0; pass < passes; ++pass) output = output + input;
    Plan plan = compile({input}, {output}, {.fuse = false});
    const Tensor x = Tensor::from(adopted, {2}, {1.0F, 3.0F}).eval();
    static_cast<void>(plan.run({x}));
    bindings = repeats = 0;
    static_cast<void>(plan.run({x}));
    return std::pair(bindings, repeats);
  };
  const std::pair few = calls_for(10);
  EXPECT_EQ(calls_for(30), std::pair(few.first + 20, few.second)) << "each further pass binds its one new texture";
}

}  // namespace
}  // namespace gltensor::test
