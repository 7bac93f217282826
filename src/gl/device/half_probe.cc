#include "gl/device/half_probe.h"

#include <array>
#include <cmath>

#include "gl/device/device.h"
#include "shaders.h"

namespace gltensor::gl {
namespace {

constexpr std::string_view kOneTriangle =
    "#version 300 es\nvoid main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }";

void attach_shader(Device& device, const Handle& program, ObjectType type, std::string_view source) {
  const Handle shader(device, type);
  const char* characters = source.data();
  const auto length = static_cast<GLint>(source.size());
  device.gl().ShaderSource(shader.name(), 1, &characters, &length);
  device.gl().CompileShader(shader.name());
  device.gl().AttachShader(program.name(), shader.name());
}

}  // namespace

HalfStores probe_half_stores(Device& device) {
  using Texel = std::array<float, 4>;
  const Api& gl = device.gl();
  const Handle program(device, ObjectType::program);
  attach_shader(device, program, ObjectType::vertex_shader, kOneTriangle);
  attach_shader(device, program, ObjectType::fragment_shader, shaders::kHalfProbe);
  gl.LinkProgram(program.name());
  gl.UseProgram(program.name());
  const Handle vertices(device, ObjectType::vertex_array);
  const Handle framebuffer(device, ObjectType::framebuffer);
  gl.BindVertexArray(vertices.name());
  gl.BindFramebuffer(GL_FRAMEBUFFER, framebuffer.name());
  gl.Viewport(0, 0, 1, 1);

  const std::array targets{Handle(device, ObjectType::texture), Handle(device, ObjectType::texture)};
  for (const int i : {0, 1}) {
    device.bind_texture(0, GL_TEXTURE_2D, targets[i].name(), 0);
    gl.TexStorage2D(GL_TEXTURE_2D, 1, i == 0 ? GL_RGBA16F : GL_RGBA8, 1, 1);
  }
  const auto becomes = [&](const Texel& drawn, const Texel& expected) {
    for (const GLint checks : {0, 1}) {
      gl.FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, targets[checks].name(), 0);
      device.bind_texture(0, GL_TEXTURE_2D, checks ? targets[0].name() : 0, 0);
      gl.Uniform4fv(gl.GetUniformLocation(program.name(), "value"), 1, (checks ? expected : drawn).data());
      gl.Uniform1iv(gl.GetUniformLocation(program.name(), "checks"), 1, &checks);
      gl.DrawArrays(GL_TRIANGLES, 0, 3);
    }
    std::uint32_t equal = 0;
    gl.BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    gl.ReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &equal);
    return equal == UINT32_MAX;
  };
  constexpr Texel kExtremes{0x1p-24F, -0x1.8p-15F, HUGE_VALF, -HUGE_VALF};
  constexpr Texel kPlain{1, 0, 1, 1};
  const HalfStores found{
      .loses_values = !becomes(kExtremes, kExtremes) && becomes(kPlain, kPlain),
      .rounds_to_nearest = becomes({1.0009F, -1.0004F, 2049, -2051}, {1 + 0x1p-10F, -1, 2048, -2052})};
  gl.UseProgram(0);
  return found;
}

}  // namespace gltensor::gl
