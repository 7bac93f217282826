#pragma once

#include <string>
#include <vector>

#include "gl/glsl/interface.h"
#include "gl/programs/program.h"
#include "gl/resources/buffer.h"

namespace gltensor::gl {

/// The shader storage blocks of a compute shader. It needs the context current.
class StorageBlocks {
 public:
  /// Throws `bad_shader` if two that are in use have one binding, which ES 3.1 gives no way to change.
  StorageBlocks(Device& device, const std::vector<glsl::Variable>& declared, const Program& program);

  [[nodiscard]] std::size_t size() const { return blocks_.size(); }
  /// Throws `unknown_name`.
  [[nodiscard]] std::size_t slot(std::string_view name) const;
  /// `buffers` has a buffer or null for each slot.
  void bind(const std::vector<const Buffer*>& buffers) const;

 private:
  struct Block {
    std::string name;
    GLint binding = -1;  ///< -1 if the shader does not use it.
    GLint least_bytes = 0;
  };

  Device& device_;
  GLint64 most_bytes_ = 0;
  std::vector<Block> blocks_;
  // A block that nothing reads may still be active, and then its binding needs a buffer.
  std::vector<std::pair<GLint, Buffer>> fillers_;
};

}  // namespace gltensor::gl
