#include "gl/programs/geometry.h"

#include <array>
#include <map>

#include "gl/resources/buffer.h"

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

/// Programs share them, since changing one costs a driver more than binding it again does.
class VertexArrays {
 public:
  /// For each attribute's location, its offset in a vertex.
  using Offsets = std::map<GLint, std::size_t>;

  explicit VertexArrays(Device& device) : device_(device) {}

  std::shared_ptr<const Handle> get(const Offsets& offsets) {
    if (auto known = arrays_[offsets].lock()) return known;
    const Api& gl = device_.gl();
    auto array = std::make_shared<const Handle>(device_, ObjectType::vertex_array);
    device_.service<VertexBuffer>().bind();
    device_.bindings().bind_vertex_array(array->name());
    for (const auto& [location, offset] : offsets) {
      gl.EnableVertexAttribArray(location);
      gl.VertexAttribPointer(location, 2, GL_FLOAT, GL_FALSE, sizeof(Vertex),
                             reinterpret_cast<void*>(offset));  // NOLINT(performance-no-int-to-ptr): GL's convention
    }
    arrays_[offsets] = array;
    return array;
  }

 private:
  Device& device_;
  std::map<Offsets, std::weak_ptr<const Handle>> arrays_;
};

}  // namespace

Geometry::Geometry(Device& device, const Program& program, const Attributes& attributes)
    : device_(device), quad_(attributes.quad) {
  VertexArrays::Offsets offsets;
  for (const Program::Resource& attribute : program.attributes()) {
    if (attribute.name.starts_with("gl_")) continue;
    if (attribute.name != attributes.position && attribute.name != attributes.texcoord) {
      fail(ErrorCode::unbound, R"(the vertex shader reads "{}", but its position is "{}" and its coordinates are "{}")",
           attribute.name, attributes.position, attributes.texcoord);
    }
    offsets[device.gl().GetAttribLocation(program.name(), attribute.name.c_str())] =
        attribute.name == attributes.position ? 0 : offsetof(Vertex, texcoord);
  }
  vertex_array_ = device.service<VertexArrays>().get(offsets);
}

void Geometry::bind() const { device_.bindings().bind_vertex_array(vertex_array_->name()); }

void Geometry::draw() const {
  if (quad_) {
    device_.gl().DrawArrays(GL_TRIANGLE_STRIP, 0, kQuadVertices);
  } else {
    device_.gl().DrawArrays(GL_TRIANGLES, kQuadVertices, kTriangleVertices);
  }
  ++device_.stats().draws;
}

}  // namespace gltensor::gl
