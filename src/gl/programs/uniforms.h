#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gl/glsl/interface.h"
#include "gl/programs/program.h"

namespace gltensor::gl {

using detail::ValueKind;

struct UniformType {
  std::string_view name;
  GLenum code;
  ValueKind kind;
  int components;
  void (*send)(const Api& gl, GLint location, GLsizei count, const void* values);
};

/// Null for a sampler.
const UniformType* uniform_type(GLenum code);
std::string_view kind_name(ValueKind kind);

/// The values of a filter's plain uniforms, which all its programs share.
class Uniforms {
 public:
  /// What one program has been sent.
  struct Sent {
    std::vector<GLint> locations;
    std::uint64_t version = 0;
  };

  explicit Uniforms(const std::vector<glsl::Variable>& declared);

  /// Learns the members of structs, which only the driver works out. Throws `limit_exceeded`.
  Sent attach(const Program& program, const std::vector<Program::Resource>& active, int most_vectors);
  void set(std::string_view name, ValueKind kind, const void* values, std::size_t count);
  /// Sends what has changed to the program in use.
  void send(const Api& gl, Sent& sent) const;

 private:
  struct Uniform {
    std::string name;
    const UniformType* type;  ///< Null for a struct.
    int count;
    std::vector<std::uint32_t> words{};  ///< Empty until set.
    std::uint64_t version = 0;
  };

  Uniform* find(std::string_view name);

  std::vector<Uniform> uniforms_;
  std::uint64_t version_ = 0;
};

}  // namespace gltensor::gl
