#include "gl/programs/program.h"

#include <array>
#include <cstring>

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

const char* name_of_shader(ObjectType type) {
  return type == ObjectType::vertex_shader ? "vertex" : type == ObjectType::fragment_shader ? "fragment" : "compute";
}

}  // namespace

Program::Program(Device& device, std::string key, Writer write)
    : device_(device), program_(device, ObjectType::program), write_(std::move(write)) {
  if (device.cache().enabled() && device.capabilities().program_binaries) {
    cache_key_ = std::move(key);
    if (cache_key_.empty()) {
      std::vector<Source> sources = write_();
      for (const Source& source : sources) cache_key_ += source.text;
      write_ = [sources = std::move(sources)] { return sources; };
    }
    if (load_binary()) return;
  }
  compile();
}

void Program::compile() {
  const Api& gl = device_.gl();
  if (!cache_key_.empty()) gl.ProgramParameteri(name(), GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
  for (const Source& source : write_()) {
    device_.log()(LogLevel::debug, "compiling this {} shader:\n{}", name_of_shader(source.type), source.text);
    const GLuint shader = shaders_.emplace_back(source.type, Handle(device_, source.type)).second.name();
    const char* characters = source.text.c_str();
    gl.ShaderSource(shader, 1, &characters, nullptr);
    gl.CompileShader(shader);
    gl.AttachShader(name(), shader);
  }
  gl.LinkProgram(name());
  ++device_.stats().programs_compiled;
  device_.check("compiling a program");
}

void Program::link() {
  const Api& gl = device_.gl();
  constexpr GLenum kCompletionStatus = 0x91B1;
  if (device_.polls_programs() && gl.has_extension("GL_KHR_parallel_shader_compile") && !parameter(kCompletionStatus)) {
    device_.check_after_wait("compiling a program");
    fail(ErrorCode::not_ready, "its program is still being compiled");
  }
  // A driver may refuse its own binaries after an update that its version does not show.
  if (shaders_.empty() && !parameter(GL_LINK_STATUS)) compile();
  const bool is_loaded = shaders_.empty();
  device_.stats().programs_loaded += is_loaded ? 1 : 0;
  write_ = {};
  const bool linked = parameter(GL_LINK_STATUS) != GL_FALSE;
  device_.check_after_wait("compiling a program");
  for (const auto& shader : std::exchange(shaders_, {})) {
    const GLuint id = shader.second.name();
    GLint compiled = linked;
    if (!linked) gl.GetShaderiv(id, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
      fail(ErrorCode::bad_shader, "the {} shader does not compile:\n{}", name_of_shader(shader.first),
           read_text([&](auto... out) { gl.GetShaderInfoLog(id, out...); }));
    }
    if (linked) gl.DetachShader(name(), id);
  }
  if (!linked) fail(ErrorCode::bad_shader, "the shaders do not link:\n{}", log());
  if (!cache_key_.empty() && !is_loaded) store_binary();
  cache_key_ = {};
}

// An entry is the binary's format and then the binary.
bool Program::load_binary() {
  const std::optional<std::string> entry = device_.cache().load(DiskCache::Kind::program, cache_key_);
  GLenum format = 0;
  if (!entry || entry->size() <= sizeof format) return false;
  std::memcpy(&format, entry->data(), sizeof format);
  device_.check("loading a program");
  device_.gl().ProgramBinary(name(), format, entry->data() + sizeof format,
                             static_cast<GLsizei>(entry->size() - sizeof format));
  return !device_.was_refused("loading a program");
}

void Program::store_binary() const {
  GLenum format = 0;
  GLsizei length = parameter(GL_PROGRAM_BINARY_LENGTH);
  std::string entry(sizeof format + length, '\0');
  device_.gl().GetProgramBinary(name(), length, &length, &format, entry.data() + sizeof format);
  if (device_.was_refused("saving a program") || length == 0) return;
  std::memcpy(entry.data(), &format, sizeof format);
  device_.cache().store(DiskCache::Kind::program, cache_key_,
                        std::string_view(entry).substr(0, sizeof format + length));
}

void Program::use() const { device_.bindings().use_program(name()); }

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
