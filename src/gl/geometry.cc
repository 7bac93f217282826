#include "gl/geometry.h"

#include <array>

#include "gl/buffer.h"

namespace gltensor::gl {
namespace {

struct Vertex {
  std::array<float, 2> position;
  std::array<float, 2> texcoord;
};

constexpr int kQuadVertices = 4;
constexpr int kTriangleVertices = 3;
constexpr std::array<Vertex, kQuadVertices + kTriangleVertices> kVertices{{{{-1, -1}, {0, 0}},
                                                                           {{1, -1}, {1, 0}},
                                                                           {{-1, 1}, {0, 1}},
                                                                           {{1, 1}, {1, 1}},
                                                                           {{-1, -1}, {0, 0}},
                                                                           {{3, -1}, {2, 0}},
                                                                           {{-1, 3}, {0, 2}}}};

struct VertexBuffer : Buffer {
  explicit VertexBuffer(Device& device)
      : Buffer(device, GL_ARRAY_BUFFER, GL_STATIC_DRAW, sizeof kVertices, kVertices.data()) {}
};

}  // namespace

Geometry::Geometry(Device& device, const Program& program, const Attributes& attributes)
    : device_(device), vertex_array_(device, Kind::vertex_array), quad_(attributes.quad) {
  const Api& gl = device.gl();
  device.service<VertexBuffer>().bind();
  gl.BindVertexArray(vertex_array_.name());
  for (const Program::Resource& attribute : program.attributes()) {
    if (attribute.name.starts_with("gl_")) continue;
    if (attribute.name != attributes.position && attribute.name != attributes.texcoord) {
      fail(ErrorCode::unbound, R"(the vertex shader reads "{}", but its position is "{}" and its coordinates are "{}")",
           attribute.name, attributes.position, attributes.texcoord);
    }
    const GLint location = gl.GetAttribLocation(program.name(), attribute.name.c_str());
    const std::size_t offset = attribute.name == attributes.position ? 0 : offsetof(Vertex, texcoord);
    gl.EnableVertexAttribArray(location);
    gl.VertexAttribPointer(location, 2, GL_FLOAT, GL_FALSE, sizeof(Vertex),
                           reinterpret_cast<void*>(offset));  // NOLINT(performance-no-int-to-ptr): GL's convention
  }
}

void Geometry::draw() const {
  device_.gl().BindVertexArray(vertex_array_.name());
  if (quad_) {
    device_.gl().DrawArrays(GL_TRIANGLE_STRIP, 0, kQuadVertices);
  } else {
    device_.gl().DrawArrays(GL_TRIANGLES, kQuadVertices, kTriangleVertices);
  }
  ++device_.stats().draws;
}

}  // namespace gltensor::gl
