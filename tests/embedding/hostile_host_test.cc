// An application that leaves every piece of ES 3.0's state as unusual as it can be.
#include <map>

#include "core/format.h"
#include "embedding/network.h"
#include "gl/platform/api.h"
#include "support/host.h"

namespace gltensor::test {
namespace {

constexpr int kUnits = 16;
constexpr int kBindings = 12;

/// The state tables of the ES 3.0 specification, but for what belongs to objects.
struct StateNames {
  std::vector<GLenum> switches{GL_BLEND,
                               GL_CULL_FACE,
                               GL_DEPTH_TEST,
                               GL_DITHER,
                               GL_POLYGON_OFFSET_FILL,
                               GL_PRIMITIVE_RESTART_FIXED_INDEX,
                               GL_RASTERIZER_DISCARD,
                               GL_SAMPLE_ALPHA_TO_COVERAGE,
                               GL_SAMPLE_COVERAGE,
                               GL_SCISSOR_TEST,
                               GL_STENCIL_TEST};
  std::vector<GLenum> pixel_store{
      GL_PACK_ALIGNMENT,      GL_PACK_ROW_LENGTH,   GL_PACK_SKIP_PIXELS,   GL_PACK_SKIP_ROWS,     GL_UNPACK_ALIGNMENT,
      GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_IMAGES, GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_ROWS};
  std::vector<GLenum> others{GL_ACTIVE_TEXTURE,
                             GL_ARRAY_BUFFER_BINDING,
                             GL_BLEND_COLOR,
                             GL_BLEND_DST_ALPHA,
                             GL_BLEND_DST_RGB,
                             GL_BLEND_EQUATION_ALPHA,
                             GL_BLEND_EQUATION_RGB,
                             GL_BLEND_SRC_ALPHA,
                             GL_BLEND_SRC_RGB,
                             GL_COLOR_CLEAR_VALUE,
                             GL_COLOR_WRITEMASK,
                             GL_COPY_READ_BUFFER_BINDING,
                             GL_COPY_WRITE_BUFFER_BINDING,
                             GL_CULL_FACE_MODE,
                             GL_CURRENT_PROGRAM,
                             GL_DEPTH_CLEAR_VALUE,
                             GL_DEPTH_FUNC,
                             GL_DEPTH_RANGE,
                             GL_DEPTH_WRITEMASK,
                             GL_DRAW_BUFFER0,
                             GL_DRAW_BUFFER1,
                             GL_DRAW_FRAMEBUFFER_BINDING,
                             GL_ELEMENT_ARRAY_BUFFER_BINDING,
                             GL_FRAGMENT_SHADER_DERIVATIVE_HINT,
                             GL_FRONT_FACE,
                             GL_GENERATE_MIPMAP_HINT,
                             GL_LINE_WIDTH,
                             GL_PIXEL_PACK_BUFFER_BINDING,
                             GL_PIXEL_UNPACK_BUFFER_BINDING,
                             GL_POLYGON_OFFSET_FACTOR,
                             GL_POLYGON_OFFSET_UNITS,
                             GL_READ_BUFFER,
                             GL_READ_FRAMEBUFFER_BINDING,
                             GL_RENDERBUFFER_BINDING,
                             GL_SAMPLE_COVERAGE_INVERT,
                             GL_SAMPLE_COVERAGE_VALUE,
                             GL_SCISSOR_BOX,
                             GL_STENCIL_BACK_FAIL,
                             GL_STENCIL_BACK_FUNC,
                             GL_STENCIL_BACK_PASS_DEPTH_FAIL,
                             GL_STENCIL_BACK_PASS_DEPTH_PASS,
                             GL_STENCIL_BACK_REF,
                             GL_STENCIL_BACK_VALUE_MASK,
                             GL_STENCIL_BACK_WRITEMASK,
                             GL_STENCIL_CLEAR_VALUE,
                             GL_STENCIL_FAIL,
                             GL_STENCIL_FUNC,
                             GL_STENCIL_PASS_DEPTH_FAIL,
                             GL_STENCIL_PASS_DEPTH_PASS,
                             GL_STENCIL_REF,
                             GL_STENCIL_VALUE_MASK,
                             GL_STENCIL_WRITEMASK,
                             GL_TRANSFORM_FEEDBACK_ACTIVE,
                             GL_TRANSFORM_FEEDBACK_BINDING,
                             GL_TRANSFORM_FEEDBACK_BUFFER_BINDING,
                             GL_TRANSFORM_FEEDBACK_PAUSED,
                             GL_UNIFORM_BUFFER_BINDING,
                             GL_VERTEX_ARRAY_BINDING,
                             GL_VIEWPORT};
  std::vector<std::pair<GLenum, GLenum>> texture_targets{{GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D},
                                                         {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY},
                                                         {GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D},
                                                         {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP}};
  std::map<GLenum, GLint> texture_parameters{{GL_TEXTURE_BASE_LEVEL, 2},
                                             {GL_TEXTURE_MAX_LEVEL, 5},
                                             {GL_TEXTURE_MIN_LOD, 3},
                                             {GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE},
                                             {GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR},
                                             {GL_TEXTURE_WRAP_S, GL_MIRRORED_REPEAT},
                                             {GL_TEXTURE_SWIZZLE_R, GL_ALPHA},
                                             {GL_TEXTURE_SWIZZLE_G, GL_ONE},
                                             {GL_TEXTURE_SWIZZLE_B, GL_RED},
                                             {GL_TEXTURE_SWIZZLE_A, GL_ZERO}};
};

class HostileHost : public Host {
 public:
  HostileHost() = default;
  HostileHost(const HostileHost&) = delete;
  HostileHost& operator=(const HostileHost&) = delete;
  ~HostileHost() {
    if (integer(GL_TRANSFORM_FEEDBACK_ACTIVE)) gl.EndTransformFeedback();
  }

  void disturb() {
    disturb_textures();
    disturb_buffers();
    disturb_rasterizer();
    start_feedback();
  }

  [[nodiscard]] std::map<std::string, std::array<GLfloat, 4>> snapshot() const {
    std::map<std::string, std::array<GLfloat, 4>> state;
    const auto entry = [&](GLenum name, GLuint index = 0) { return state[text("{:#x} {}", name, index)].data(); };
    for (const std::vector<GLenum>& list : {names_.switches, names_.pixel_store, names_.others}) {
      for (const GLenum name : list) gl.GetFloatv(name, entry(name, 99));
    }
    const GLint active = integer(GL_ACTIVE_TEXTURE);
    for (GLuint i = 0; i < kUnits; ++i) {
      gl.ActiveTexture(GL_TEXTURE0 + i);
      gl.GetFloatv(GL_SAMPLER_BINDING, entry(GL_SAMPLER_BINDING, i));
      for (const auto& target : names_.texture_targets) gl.GetFloatv(target.second, entry(target.second, i));
      for (const auto& parameter : names_.texture_parameters)
        gl.GetTexParameterfv(GL_TEXTURE_2D, parameter.first, entry(parameter.first, i));
      for (const GLenum name : {GL_CURRENT_VERTEX_ATTRIB, GL_VERTEX_ATTRIB_ARRAY_ENABLED,
                                GL_VERTEX_ATTRIB_ARRAY_DIVISOR, GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING}) {
        gl.GetVertexAttribfv(i, name, entry(name, i));
      }
    }
    gl.ActiveTexture(active);
    const auto record_indexed = [&](GLenum name, GLuint index) {
      std::array<GLint64, 4> values{};
      gl.GetInteger64i_v(name, index, values.data());
      std::copy(values.begin(), values.end(), entry(name, index));
    };
    for (GLuint i = 0; i < kBindings; ++i) {
      for (const GLenum name : {GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE})
        record_indexed(name, i);
    }
    record_indexed(GL_TRANSFORM_FEEDBACK_BUFFER_BINDING, 0);
    for (GLuint i = 0; indexed_.IsEnabledi && i < 4; ++i) {
      record_indexed(GL_COLOR_WRITEMASK, i);
      *entry(GL_BLEND, i) = indexed_.IsEnabledi(GL_BLEND, i);
    }
    return state;
  }

  /// Two of 2x1 bytes, which stay bound to the first units.
  std::array<GLuint, 2> frames{texture(GL_RGBA8, 2, 1, GL_UNSIGNED_BYTE, "ABCDEFGH"),
                               texture(GL_RGBA8, 2, 1, GL_UNSIGNED_BYTE, nullptr)};

 private:
  static GLuint make(void (*generate)(GLsizei, GLuint*)) {
    GLuint name = 0;
    generate(1, &name);
    return name;
  }

  void disturb_textures() const {
    for (GLuint unit = 0; unit < kUnits; ++unit) {
      gl.ActiveTexture(GL_TEXTURE0 + unit);
      for (const auto& target : names_.texture_targets) gl.BindTexture(target.first, make(gl.GenTextures));
      if (unit < frames.size()) gl.BindTexture(GL_TEXTURE_2D, frames[unit]);
      for (const auto& parameter : names_.texture_parameters)
        gl.TexParameteri(GL_TEXTURE_2D, parameter.first, parameter.second);
      gl.BindSampler(unit, make(gl.GenSamplers));
    }
    for (const GLenum name : names_.pixel_store) gl.PixelStorei(name, 8);
    gl.BindRenderbuffer(GL_RENDERBUFFER, make(gl.GenRenderbuffers));
    gl.BindFramebuffer(GL_DRAW_FRAMEBUFFER, make(gl.GenFramebuffers));
    gl.BindFramebuffer(GL_READ_FRAMEBUFFER, make(gl.GenFramebuffers));
    gl.DrawBuffers(2, std::array<GLenum, 2>{GL_NONE, GL_COLOR_ATTACHMENT1}.data());
    gl.ReadBuffer(GL_NONE);
  }

  void disturb_buffers() const {
    gl.BindVertexArray(make(gl.GenVertexArrays));
    for (const GLenum target : {GL_ARRAY_BUFFER, GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, GL_ELEMENT_ARRAY_BUFFER,
                                GL_PIXEL_PACK_BUFFER, GL_PIXEL_UNPACK_BUFFER}) {
      gl.BindBuffer(target, make(gl.GenBuffers));
      gl.BufferData(target, 8192, nullptr, GL_STATIC_DRAW);
    }
    for (GLuint i = 0; i < kBindings; ++i) {
      gl.BindBufferRange(GL_UNIFORM_BUFFER, i, integer(GL_COPY_READ_BUFFER_BINDING), GLintptr{256} * i, 16);
      gl.VertexAttribPointer(i, 1, GL_BYTE, GL_TRUE, 3, nullptr);
      gl.VertexAttribDivisor(i, 2);
      gl.EnableVertexAttribArray(i);
      gl.VertexAttrib4f(i, 5, 6, 7, 8);
    }
    gl.BindBufferBase(GL_UNIFORM_BUFFER, 1, integer(GL_COPY_WRITE_BUFFER_BINDING));
    gl.BindBuffer(GL_UNIFORM_BUFFER, make(gl.GenBuffers));
    gl.MapBufferRange(GL_PIXEL_UNPACK_BUFFER, 0, 16, GL_MAP_WRITE_BIT);
  }

  void disturb_rasterizer() const {
    for (const GLenum name : names_.switches) gl.Enable(name);
    gl.BlendColor(0.25F, 0.5F, 0.75F, 1);
    gl.BlendEquationSeparate(GL_FUNC_REVERSE_SUBTRACT, GL_MIN);
    gl.BlendFuncSeparate(GL_ZERO, GL_CONSTANT_COLOR, GL_DST_ALPHA, GL_SRC_ALPHA);
    gl.ClearColor(1, 0.5F, 1, 0.5F);
    gl.ClearDepthf(0.25F);
    gl.ClearStencil(3);
    gl.ColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_FALSE);
    gl.CullFace(GL_FRONT_AND_BACK);
    gl.DepthFunc(GL_NEVER);
    gl.DepthMask(GL_FALSE);
    gl.DepthRangef(0.75F, 1);
    gl.FrontFace(GL_CW);
    gl.Hint(GL_FRAGMENT_SHADER_DERIVATIVE_HINT, GL_FASTEST);
    gl.Hint(GL_GENERATE_MIPMAP_HINT, GL_NICEST);
    gl.LineWidth(3);
    gl.PolygonOffset(2, 1000);
    gl.SampleCoverage(1, GL_TRUE);
    gl.Scissor(1, 1, 0, 0);
    gl.StencilFunc(GL_NEVER, 1, 2);
    gl.StencilMask(5);
    gl.StencilOp(GL_INCR, GL_INVERT, GL_DECR);
    gl.Viewport(1, 2, 3, 4);
    if (!indexed_.IsEnabledi) return;
    gl.Disable(GL_BLEND);
    for (const GLuint i : {0, 2}) indexed_.Enablei(GL_BLEND, i);
    indexed_.ColorMaski(1, GL_TRUE, GL_FALSE, GL_TRUE, GL_FALSE);
  }

  void start_feedback() const {
    const GLuint program = gl.CreateProgram();
    for (const GLenum kind : {GL_VERTEX_SHADER, GL_FRAGMENT_SHADER}) {
      const char* source = kind == GL_VERTEX_SHADER ? "#version 300 es\nvoid main() { gl_Position = vec4(1); }"
                                                    : "#version 300 es\nvoid main() {}";
      const GLuint stage = gl.CreateShader(kind);
      gl.ShaderSource(stage, 1, &source, nullptr);
      gl.CompileShader(stage);
      gl.AttachShader(program, stage);
    }
    const char* captured = "gl_Position";
    gl.TransformFeedbackVaryings(program, 1, &captured, GL_INTERLEAVED_ATTRIBS);
    gl.LinkProgram(program);
    gl.UseProgram(program);
    gl.BindTransformFeedback(GL_TRANSFORM_FEEDBACK, make(gl.GenTransformFeedbacks));
    gl.BindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, make(gl.GenBuffers));
    gl.BufferData(GL_TRANSFORM_FEEDBACK_BUFFER, 64, nullptr, GL_STATIC_DRAW);
    gl.BeginTransformFeedback(GL_POINTS);
  }

  StateNames names_;
  gl::OptionalFunctions indexed_ = gl::Api(egl->loader(), false, false).optional;
};

/// Uses each kind of object, and calls `between` after each step. It returns all the values that it has read.
std::vector<std::vector<float>> use_everything(const HostileHost& host, const std::function<void()>& between) {
  std::vector<std::vector<float>> results;
  const auto keep = [&](std::vector<float> values) {
    results.push_back(std::move(values));
    between();
  };
  GLContext adopted = GLContext::adopt_current({.debug = true});
  const GLPlainTexture frame =
      GLPlainTexture::wrap(adopted, host.frames[0], GLTexture::UI8, 2, 1, {.filter = TextureFilter::linear});
  GLPlainTexture screen = GLPlainTexture::wrap(adopted, host.frames[1], GLTexture::UI8, 2, 1);
  GLPlainTexture padded(adopted, GLTexture::FP16, 2, 1, {.data = ramp(8), .row_padding = 1});
  keep(texels(padded));
  GLFilter filter(adopted, "probe",
                  shader("in vec2 v_texCoord; TEXTURE_INPUT(image); TEXTURE_OUTPUT(0, a); TEXTURE_OUTPUT(1, b); "
                         "uniform B { vec4 k; };",
                         "a = TEXTURE_STORE(TEXTURE_SAMPLE(image, v_texCoord + 0.25));"
                         "b = TEXTURE_STORE(vec4(gl_FrontFacing, gl_FragCoord.z, dFdx(v_texCoord.x), k.x));"));
  filter.attach_uniform_buffer<float>("B", [](std::span<float> k) { k[0] = 7; });
  filter.run({{"image", frame}}, {screen, padded});
  keep(texels(screen));
  keep(texels(padded));
  EXPECT_ERROR(filter.run({{"image", padded}}, {padded}), feedback_loop, "image");
  EXPECT_ERROR(GLFilter(adopted, "bad", shader("", "oops;")), bad_shader, "bad");
  EXPECT_THROW(padded.map_load([](const TexelView& /*view*/) { throw std::logic_error("the host's"); }),
               std::logic_error);
  padded.clear({1, 2, 3, 4});
  keep(texels(padded));

  GLLut table(adopted, 256, DataType::float32);
  GLMapGuard(table).values<float>()['B'] = 5;
  GLBufferTensor buffer(adopted, {1, 2, 4}, DataType::float32, {.left = 1});
  lookup(Tensor::from_texture(frame), table).write_to(buffer);
  buffer.set_needs_shifting(true);
  buffer.shift();
  keep(Tensor::from_buffer(buffer).read_async().get<float>());

  Model model = small_network().load();
  keep(model.run(adopted, {test_frame(adopted)})[0].read<float>());
  const GLContext::Scope scope(adopted);
  to_image(1 - from_image(frame), screen);
  results.push_back(texels(screen));
  return results;
}

TEST(HostileHost, ChangesNoResultAndGetsItsStateBack) {
  HostileHost host;
  const std::vector<std::vector<float>> expected = use_everything(host, [] {});
  EXPECT_THAT(expected[2], testing::ElementsAre(1, 0.5, 0.5, 7, 1, 0.5, 0.5, 7));
  host.disturb();
  const auto before = host.snapshot();
  ASSERT_EQ(host.gl.GetError(), GL_NO_ERROR);
  const auto expect_untouched = [&] {
    EXPECT_THAT(host.snapshot(), testing::ContainerEq(before));
    EXPECT_EQ(host.gl.GetError(), GL_NO_ERROR);
  };
  EXPECT_EQ(use_everything(host, expect_untouched), expected);
  expect_untouched();
}

}  // namespace
}  // namespace gltensor::test
