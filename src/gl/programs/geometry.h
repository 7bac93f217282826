#pragma once

#include <memory>
#include <string>

#include "gl/programs/program.h"

namespace gltensor::gl {

/// The vertices that one program draws: a quad for a user's vertex shader, and one large triangle for the stock one.
class Geometry {
 public:
  struct Attributes {
    std::string position;
    std::string texcoord;
    bool quad = false;
  };

  /// Throws `unbound` if the program has any other attribute.
  Geometry(Device& device, const Program& program, const Attributes& attributes);

  void bind() const;
  /// It must be bound.
  void draw() const;

 private:
  Device& device_;
  std::shared_ptr<const Handle> vertex_array_;
  bool quad_;
};

}  // namespace gltensor::gl
