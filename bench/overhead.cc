// What gltensor costs over the same work in hand-written GL. The two take turns, so that noise falls on both alike.
#include <algorithm>
#include <array>
#include <cstring>

#include "bench.h"
#include "gl/platform/egl.h"
#include "gl/platform/glad_loader.h"

namespace bench {
namespace {

using namespace gltensor;

constexpr int kChain = 100;
constexpr int kSmallSide = 16;
constexpr int kWidth = 1920;
constexpr int kHeight = 1080;

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// Raw GL in the benchmark's context. Its objects go when that does.
class Handwritten {
 public:
  GladGLES2Context gl =
      gl::load_table([egl = std::make_shared<gl::Egl>()](const char* name) { return egl->gl_function(name); });

  GLuint texture(GLenum format, int width, int height) const {
    GLuint name = 0;
    gl.GenTextures(1, &name);
    gl.BindTexture(GL_TEXTURE_2D, name);
    gl.TexStorage2D(GL_TEXTURE_2D, 1, format, width, height);
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return name;
  }

  GLuint framebuffer(GLuint texture) const {
    GLuint name = 0;
    gl.GenFramebuffers(1, &name);
    gl.BindFramebuffer(GL_FRAMEBUFFER, name);
    gl.FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    return name;
  }

  GLuint buffer(GLenum target, GLsizeiptr size, GLenum usage) const {
    GLuint name = 0;
    gl.GenBuffers(1, &name);
    gl.BindBuffer(target, name);
    gl.BufferData(target, size, nullptr, usage);
    return name;
  }

  GLuint program(const char* vertex, const char* fragment) const {
    const GLuint name = gl.CreateProgram();
    for (const auto& [kind, source] : {std::pair{GL_VERTEX_SHADER, vertex}, {GL_FRAGMENT_SHADER, fragment}}) {
      const GLuint shader = gl.CreateShader(kind);
      gl.ShaderSource(shader, 1, &source, nullptr);
      gl.CompileShader(shader);
      gl.AttachShader(name, shader);
    }
    gl.LinkProgram(name);
    return name;
  }

  template <class Ours, class Theirs>
  void compare(benchmark::State& state, const Ours& ours, const Theirs& theirs) const {
    const auto finished = [&](const auto& work) {
      return seconds([&] {
        work();
        gl.Finish();
      });
    };
    finished(ours);
    finished(theirs);
    std::vector<double> our_times;
    std::vector<double> their_times;
    while (state.KeepRunning()) {
      state.SetIterationTime(our_times.emplace_back(finished(ours)));
      their_times.push_back(finished(theirs));
    }
    if (gl.GetError() != GL_NO_ERROR) return state.SkipWithError("the hand-written GL failed");
    state.counters["gltensor_ms"] = median(our_times) * 1e3;
    state.counters["gl_ms"] = median(their_times) * 1e3;
    state.counters["time_ratio"] = median(our_times) / median(their_times);
  }
};

struct Format {
  GLTexture::Type type;
  GLenum internal;
  GLenum component;
  GLsizeiptr bytes;
};
constexpr Format kBytes{GLTexture::UI8, GL_RGBA8, GL_UNSIGNED_BYTE, 4};
constexpr Format kHalves{GLTexture::FP16, GL_RGBA16F, GL_HALF_FLOAT, 8};

void filter_chain(benchmark::State& state, const Format& format) {
  const GLContext::Scope scope(context());
  GLFilter filter(context(), "step", R"(#version 300 es
    TEXTURE_INPUT(image);
    TEXTURE_OUTPUT(0, result);
    uniform float offset;
    void main() { result = TEXTURE_STORE(TEXTURE_LOAD(image, ivec2(gl_FragCoord.xy)) * 0.5 + offset); })");
  std::array textures{GLPlainTexture(context(), format.type, kSmallSide, kSmallSide),
                      GLPlainTexture(context(), format.type, kSmallSide, kSmallSide)};
  const auto ours = [&] {
    for (int i = 0; i < kChain; ++i) {
      filter.set_uniform("offset", static_cast<float>(i) / 256);
      filter.run({{"image", textures[i % 2]}}, {textures[1 - i % 2]});
    }
  };

  const Handwritten raw;
  const GladGLES2Context& gl = raw.gl;
  const GLuint program = raw.program(R"(#version 300 es
    void main() { gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID & 2) * 2 - 1, 0, 1); })",
                                     R"(#version 300 es
    precision highp float;
    uniform highp sampler2D image;
    uniform float offset;
    out vec4 result;
    void main() { result = texelFetch(image, ivec2(gl_FragCoord.xy), 0) * 0.5 + offset; })");
  const GLint offset = gl.GetUniformLocation(program, "offset");
  const std::array names{raw.texture(format.internal, kSmallSide, kSmallSide),
                         raw.texture(format.internal, kSmallSide, kSmallSide)};
  const std::array framebuffers{raw.framebuffer(names[0]), raw.framebuffer(names[1])};
  raw.compare(state, ours, [&] {
    gl.UseProgram(program);
    gl.BindVertexArray(0);
    gl.BindSampler(0, 0);
    gl.Viewport(0, 0, kSmallSide, kSmallSide);
    for (int i = 0; i < kChain; ++i) {
      gl.BindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffers[1 - i % 2]);
      gl.BindTexture(GL_TEXTURE_2D, names[i % 2]);
      gl.Uniform1f(offset, static_cast<float>(i) / 256);
      gl.DrawArrays(GL_TRIANGLES, 0, 3);
    }
  });
}

std::vector<std::uint8_t> frame_bytes(const Format& format) {
  const std::vector<float> values = noise(std::int64_t{kWidth} * kHeight * 4);
  std::vector<half> halves(values.size());
  convert(values, halves);
  const auto* start = reinterpret_cast<const std::uint8_t*>(halves.data());
  return {start, start + format.bytes * kWidth * kHeight};
}

void map_load_1080p(benchmark::State& state, const Format& format) {
  const GLContext::Scope scope(context());
  const std::vector<std::uint8_t> frame = frame_bytes(format);
  const auto size = static_cast<GLsizeiptr>(frame.size());
  GLPlainTexture texture(context(), format.type, kWidth, kHeight);
  const auto ours = [&] {
    texture.map_load([&](const TexelView& view) { std::memcpy(view.data, frame.data(), size); });
  };

  const Handwritten raw;
  const GladGLES2Context& gl = raw.gl;
  const GLuint name = raw.texture(format.internal, kWidth, kHeight);
  const GLuint buffer = raw.buffer(GL_PIXEL_UNPACK_BUFFER, size, GL_STREAM_DRAW);
  raw.compare(state, ours, [&] {
    gl.BindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    std::memcpy(gl.MapBufferRange(GL_PIXEL_UNPACK_BUFFER, 0, size, GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT),
                frame.data(), size);
    gl.UnmapBuffer(GL_PIXEL_UNPACK_BUFFER);
    gl.BindTexture(GL_TEXTURE_2D, name);
    gl.TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, kWidth, kHeight, GL_RGBA, format.component, nullptr);
  });
}

void map_read_1080p(benchmark::State& state, const Format& format) {
  const GLContext::Scope scope(context());
  std::vector<std::uint8_t> frame = frame_bytes(format);
  const auto size = static_cast<GLsizeiptr>(frame.size());
  GLPlainTexture texture(context(), format.type, kWidth, kHeight);
  texture.map_load([&](const TexelView& view) { std::memcpy(view.data, frame.data(), size); });
  const auto ours = [&] {
    texture.map_read([&](const ConstTexelView& view) { std::memcpy(frame.data(), view.data, size); });
  };

  const Handwritten raw;
  const GladGLES2Context& gl = raw.gl;
  const GLuint framebuffer = raw.framebuffer(texture.name());
  const GLuint buffer = raw.buffer(GL_PIXEL_PACK_BUFFER, size, GL_STREAM_READ);
  raw.compare(state, ours, [&] {
    gl.BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    gl.BindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
    gl.ReadPixels(0, 0, kWidth, kHeight, GL_RGBA, format.component, nullptr);
    std::memcpy(frame.data(), gl.MapBufferRange(GL_PIXEL_PACK_BUFFER, 0, size, GL_MAP_READ_BIT), size);
    gl.UnmapBuffer(GL_PIXEL_PACK_BUFFER);
  });
}

void paired(benchmark::internal::Benchmark* family) {
  family->UseManualTime()->Iterations(200)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(filter_chain, rgba8, kBytes)->Apply(paired);
BENCHMARK_CAPTURE(filter_chain, rgba16f, kHalves)->Apply(paired);
BENCHMARK_CAPTURE(map_load_1080p, rgba8, kBytes)->Apply(paired);
BENCHMARK_CAPTURE(map_load_1080p, rgba16f, kHalves)->Apply(paired);
BENCHMARK_CAPTURE(map_read_1080p, rgba8, kBytes)->Apply(paired);
BENCHMARK_CAPTURE(map_read_1080p, rgba16f, kHalves)->Apply(paired);

}  // namespace
}  // namespace bench
