#include "gl/program.h"

#include <array>

#include "core/integers.h"

namespace gltensor::gl {
namespace {

// Holds any name, since GLSL ES limits identifiers to 1024 characters, and as much of a log as is worth reading.
constexpr GLsizei kLongestText = 8192;

/// The text that `query` writes, given a capacity, a place for the length and a buffer.
template <class Query>
std::string read_text(const Query& query) {
  std::array<GLchar, kLongestText> buffer{};
  GLsizei length = 0;
  query(kLongestText, &length, buffer.data());
  const std::string result(buffer.data(), length);
  return result.substr(0, result.find_last_not_of("\n ") + 1);
}

const char* stage_name(Kind kind) {
  return kind == Kind::vertex_shader ? "vertex" : kind == Kind::fragment_shader ? "fragment" : "compute";
}

}  // namespace

Program::Program(Device& device, const std::vector<Source>& sources)
    : device_(device), program_(device, Kind::program) {
  const Api& gl = device.gl();
  for (const Source& source : sources) {
    device.log()(LogLevel::debug, "compiling this {} shader:\n{}", stage_name(source.kind), source.text);
    const GLuint shader = shaders_.emplace_back(source.kind, Handle(device, source.kind)).second.name();
    const char* characters = source.text.c_str();
    gl.ShaderSource(shader, 1, &characters, nullptr);
    gl.CompileShader(shader);
    gl.AttachShader(name(), shader);
  }
  gl.LinkProgram(name());
  ++device.stats().programs_compiled;
  device.check("compiling a program");
}

void Program::link() {
  const Api& gl = device_.gl();
  const bool linked = parameter(GL_LINK_STATUS) != GL_FALSE;
  device_.check_after_wait("compiling a program");
  for (const auto& shader : std::exchange(shaders_, {})) {
    const GLuint id = shader.second.name();
    GLint compiled = linked;
    if (!linked) gl.GetShaderiv(id, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
      fail(ErrorCode::bad_shader, "the {} shader does not compile:\n{}", stage_name(shader.first),
           read_text([&](auto... out) { gl.GetShaderInfoLog(id, out...); }));
    }
    if (linked) gl.DetachShader(name(), id);
  }
  if (!linked) fail(ErrorCode::bad_shader, "the shaders do not link:\n{}", log());
}

void Program::use() const {
  // Asking is far cheaper than switching, which NVIDIA's driver does even to the program that it has.
  if (static_cast<GLuint>(device_.gl().integer(GL_CURRENT_PROGRAM)) != name()) device_.gl().UseProgram(name());
}

void Program::validate() const {
  device_.gl().ValidateProgram(name());
  if (!parameter(GL_VALIDATE_STATUS)) fail(ErrorCode::driver_error, "the program is not valid here: {}", log());
}

GLint Program::parameter(GLenum name) const {
  GLint value = 0;
  device_.gl().GetProgramiv(this->name(), name, &value);
  return value;
}

std::string Program::log() const {
  return read_text([&](auto... out) { device_.gl().GetProgramInfoLog(name(), out...); });
}

template <class Query>
std::vector<Program::Resource> Program::resources(GLenum count, const Query& query) const {
  std::vector<Resource> found(parameter(count));
  for (int i = 0; i < count_of(found); ++i) {
    Resource& resource = found[i];
    resource.name = read_text([&](GLsizei capacity, GLsizei* length, GLchar* buffer) {
      query(name(), i, capacity, length, &resource.count, &resource.type, buffer);
    });
    if (resource.name.ends_with("[0]")) resource.name.resize(resource.name.size() - 3);
  }
  return found;
}

std::vector<Program::Resource> Program::uniforms() const {
  std::vector<Resource> found = resources(GL_ACTIVE_UNIFORMS, device_.gl().GetActiveUniform);
  for (GLuint i = 0; i < found.size(); ++i) {
    device_.gl().GetActiveUniformsiv(name(), 1, &i, GL_UNIFORM_BLOCK_INDEX, &found[i].block);
  }
  return found;
}

std::vector<Program::Resource> Program::attributes() const {
  return resources(GL_ACTIVE_ATTRIBUTES, device_.gl().GetActiveAttrib);
}

std::vector<Program::Block> Program::blocks() const {
  std::vector<Block> found(parameter(GL_ACTIVE_UNIFORM_BLOCKS));
  for (int i = 0; i < count_of(found); ++i) {
    GLint size = 0;
    device_.gl().GetActiveUniformBlockiv(name(), i, GL_UNIFORM_BLOCK_DATA_SIZE, &size);
    found[i] = {read_text([&](auto... out) { device_.gl().GetActiveUniformBlockName(name(), i, out...); }),
                static_cast<std::size_t>(size)};
  }
  return found;
}

GLint Program::location(const std::string& uniform) const {
  return device_.gl().GetUniformLocation(name(), uniform.c_str());
}

}  // namespace gltensor::gl
