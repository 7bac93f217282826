#include "gl/programs/uniforms.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/integers.h"
#include "gl/programs/names.h"

namespace gltensor::gl {
namespace {

template <auto kFunction, class Scalar>
void send_vectors(const Api& gl, GLint location, GLsizei count, const void* values) {
  (gl.*kFunction)(location, count, static_cast<const Scalar*>(values));
}

template <auto kFunction>
void send_matrices(const Api& gl, GLint location, GLsizei count, const void* values) {
  (gl.*kFunction)(location, count, GL_FALSE, static_cast<const GLfloat*>(values));
}

constexpr ValueKind kFloat = ValueKind::floating;
constexpr std::array<UniformType, 28> kTypes{{
    {"float", GL_FLOAT, kFloat, 1, send_vectors<&Api::Uniform1fv, GLfloat>},
    {"vec2", GL_FLOAT_VEC2, kFloat, 2, send_vectors<&Api::Uniform2fv, GLfloat>},
    {"vec3", GL_FLOAT_VEC3, kFloat, 3, send_vectors<&Api::Uniform3fv, GLfloat>},
    {"vec4", GL_FLOAT_VEC4, kFloat, 4, send_vectors<&Api::Uniform4fv, GLfloat>},
    {"int", GL_INT, ValueKind::integer, 1, send_vectors<&Api::Uniform1iv, GLint>},
    {"ivec2", GL_INT_VEC2, ValueKind::integer, 2, send_vectors<&Api::Uniform2iv, GLint>},
    {"ivec3", GL_INT_VEC3, ValueKind::integer, 3, send_vectors<&Api::Uniform3iv, GLint>},
    {"ivec4", GL_INT_VEC4, ValueKind::integer, 4, send_vectors<&Api::Uniform4iv, GLint>},
    {"uint", GL_UNSIGNED_INT, ValueKind::unsigned_integer, 1, send_vectors<&Api::Uniform1uiv, GLuint>},
    {"uvec2", GL_UNSIGNED_INT_VEC2, ValueKind::unsigned_integer, 2, send_vectors<&Api::Uniform2uiv, GLuint>},
    {"uvec3", GL_UNSIGNED_INT_VEC3, ValueKind::unsigned_integer, 3, send_vectors<&Api::Uniform3uiv, GLuint>},
    {"uvec4", GL_UNSIGNED_INT_VEC4, ValueKind::unsigned_integer, 4, send_vectors<&Api::Uniform4uiv, GLuint>},
    {"bool", GL_BOOL, ValueKind::boolean, 1, send_vectors<&Api::Uniform1iv, GLint>},
    {"bvec2", GL_BOOL_VEC2, ValueKind::boolean, 2, send_vectors<&Api::Uniform2iv, GLint>},
    {"bvec3", GL_BOOL_VEC3, ValueKind::boolean, 3, send_vectors<&Api::Uniform3iv, GLint>},
    {"bvec4", GL_BOOL_VEC4, ValueKind::boolean, 4, send_vectors<&Api::Uniform4iv, GLint>},
    {"mat2", GL_FLOAT_MAT2, kFloat, 4, send_matrices<&Api::UniformMatrix2fv>},
    {"mat3", GL_FLOAT_MAT3, kFloat, 9, send_matrices<&Api::UniformMatrix3fv>},
    {"mat4", GL_FLOAT_MAT4, kFloat, 16, send_matrices<&Api::UniformMatrix4fv>},
    {"mat2x2", GL_FLOAT_MAT2, kFloat, 4, send_matrices<&Api::UniformMatrix2fv>},
    {"mat2x3", GL_FLOAT_MAT2x3, kFloat, 6, send_matrices<&Api::UniformMatrix2x3fv>},
    {"mat2x4", GL_FLOAT_MAT2x4, kFloat, 8, send_matrices<&Api::UniformMatrix2x4fv>},
    {"mat3x2", GL_FLOAT_MAT3x2, kFloat, 6, send_matrices<&Api::UniformMatrix3x2fv>},
    {"mat3x3", GL_FLOAT_MAT3, kFloat, 9, send_matrices<&Api::UniformMatrix3fv>},
    {"mat3x4", GL_FLOAT_MAT3x4, kFloat, 12, send_matrices<&Api::UniformMatrix3x4fv>},
    {"mat4x2", GL_FLOAT_MAT4x2, kFloat, 8, send_matrices<&Api::UniformMatrix4x2fv>},
    {"mat4x3", GL_FLOAT_MAT4x3, kFloat, 12, send_matrices<&Api::UniformMatrix4x3fv>},
    {"mat4x4", GL_FLOAT_MAT4, kFloat, 16, send_matrices<&Api::UniformMatrix4fv>},
}};

template <class Predicate>
const UniformType* find_type(const Predicate& matches) {
  const auto found = std::find_if(kTypes.begin(), kTypes.end(), matches);
  return found == kTypes.end() ? nullptr : &*found;
}

}  // namespace

const UniformType* uniform_type(GLenum code) {
  return find_type([&](const UniformType& type) { return type.code == code; });
}

std::string_view kind_name(ValueKind kind) {
  constexpr std::array<std::string_view, 6> kNames{"float", "int", "unsigned", "bool", "half", "struct"};
  return kNames[static_cast<std::size_t>(kind)];
}

Uniforms::Uniforms(const std::vector<glsl::Variable>& declared) {
  for (const glsl::Variable& variable : declared) {
    const UniformType* type = find_type([&](const UniformType& known) { return known.name == variable.type; });
    uniforms_.push_back({variable.name, type, variable.count});
  }
}

Uniforms::Uniform* Uniforms::find(std::string_view name) {
  const auto found = std::find_if(uniforms_.begin(), uniforms_.end(), [&](const Uniform& u) { return u.name == name; });
  return found == uniforms_.end() ? nullptr : &*found;
}

Uniforms::Sent Uniforms::attach(const Program& program, const std::vector<Program::Resource>& active,
                                int most_vectors) {
  // The least that any packing can take: an array needs a vector for each element, and a vector has four components.
  std::int64_t components = 0;
  std::int64_t vectors = 0;
  for (const Program::Resource& resource : active) {
    const UniformType* type = uniform_type(resource.type);
    if (!type || resource.block >= 0 || resource.name.starts_with("gt_")) continue;
    if (!find(resource.name)) uniforms_.push_back({resource.name, type, resource.count});
    components += std::int64_t{type->components} * resource.count;
    vectors = std::max({vectors, std::int64_t{resource.count}, ceil_div(components, 4)});
  }
  if (vectors > most_vectors) {
    fail(ErrorCode::limit_exceeded, "the uniforms take {} vectors; this device's limit is {}, so use a uniform block",
         vectors, most_vectors);
  }
  Sent sent;
  for (const Uniform& uniform : uniforms_) sent.locations.push_back(uniform.type ? program.location(uniform.name) : -1);
  return sent;
}

void Uniforms::set(std::string_view name, ValueKind kind, const void* values, std::size_t count) {
  const ElementName element = parse_element(name);
  Uniform* uniform = find(element.array);
  if (!uniform) {
    // A member that the driver has optimised away.
    const Uniform* owner = find(name.substr(0, name.find_first_of(".[")));
    if (owner && !owner->type) return;
    fail_unknown("uniform", name, uniforms_);
  }
  if (!uniform->type) fail(ErrorCode::type_mismatch, "uniform \"{}\" is a struct; set its members one by one", name);
  const UniformType& type = *uniform->type;
  if (kind != type.kind) {
    fail(ErrorCode::type_mismatch, "uniform \"{}\" is {}, but was given {}", name, type.name, kind_name(kind));
  }
  if (element.index.value_or(0) >= uniform->count) {
    fail(ErrorCode::unknown_name, "there is no uniform \"{}\"; the array has {} elements", name, uniform->count);
  }
  const std::size_t components = type.components;
  const std::size_t expected = element.index ? components : components * uniform->count;
  if (count != expected) {
    fail(ErrorCode::shape_mismatch, "uniform \"{}\" of type {} takes {} values, but was given {}", name, type.name,
         expected, count);
  }

  uniform->words.resize(components * uniform->count);
  std::uint32_t* words = uniform->words.data() + components * element.index.value_or(0);
  if (kind == ValueKind::boolean) {
    std::copy_n(static_cast<const bool*>(values), count, words);
  } else if (std::memcmp(words, values, count * sizeof *words) != 0) {
    std::memcpy(words, values, count * sizeof *words);
  } else {
    return;
  }
  uniform->version = ++version_;
}

void Uniforms::send(const Api& gl, Sent& sent) const {
  if (sent.version == version_) return;
  for (std::size_t i = 0; i < sent.locations.size(); ++i) {
    const Uniform& uniform = uniforms_[i];
    if (uniform.version <= sent.version || sent.locations[i] < 0) continue;
    uniform.type->send(gl, sent.locations[i], uniform.count, uniform.words.data());
  }
  sent.version = version_;
}

}  // namespace gltensor::gl
