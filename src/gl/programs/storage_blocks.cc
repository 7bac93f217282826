#include "gl/programs/storage_blocks.h"

#include <algorithm>
#include <array>

#include "gl/programs/names.h"

namespace gltensor::gl {

StorageBlocks::StorageBlocks(Device& device, const std::vector<glsl::Variable>& declared, const Program& program)
    : device_(device) {
  const Api& gl = device.gl();
  gl.GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &most_bytes_);
  for (const glsl::Variable& variable : declared) {
    for (int i = 0; i < variable.count; ++i) {
      Block block{variable.element_name(i)};
      const GLuint index = gl.GetProgramResourceIndex(program.name(), GL_SHADER_STORAGE_BLOCK, block.name.c_str());
      if (index != GL_INVALID_INDEX) {
        constexpr std::array<GLenum, 2> kWanted{GL_BUFFER_BINDING, GL_BUFFER_DATA_SIZE};
        std::array<GLint, 2> found{};
        gl.GetProgramResourceiv(program.name(), GL_SHADER_STORAGE_BLOCK, index, 2, kWanted.data(), 2, nullptr,
                                found.data());
        if (variable.used[i]) {
          block = {block.name, found[0], found[1]};
        } else {
          const std::vector<std::byte> zeros(std::max(found[1], 1));
          fillers_.emplace_back(found[0], Buffer(device, GL_ARRAY_BUFFER, GL_STATIC_DRAW, zeros.size(), zeros.data()));
        }
      }
      for (const Block& other : blocks_) {
        if (block.binding < 0 || other.binding != block.binding) continue;
        fail(ErrorCode::bad_shader,
             R"(storage blocks "{}" and "{}" share binding {}; give each its own layout(binding = N))", other.name,
             block.name, block.binding);
      }
      blocks_.push_back(std::move(block));
    }
  }
  device.check("preparing a program");
}

std::size_t StorageBlocks::slot(std::string_view name) const { return index_named("storage block", name, blocks_); }

void StorageBlocks::bind(const std::vector<const Buffer*>& buffers) const {
  // First, since one may share its binding with a block that is used.
  for (const auto& [binding, filler] : fillers_)
    device_.bind_range(GL_SHADER_STORAGE_BUFFER, binding, filler.name(), 0, filler.size());
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    const Block& block = blocks_[i];
    if (block.binding < 0) continue;
    if (!buffers[i])
      fail(ErrorCode::unbound, "the shader uses storage block \"{}\", but no tensor was given for it", block.name);
    const auto size = static_cast<GLint64>(buffers[i]->size());
    if (size < block.least_bytes) {
      fail(ErrorCode::shape_mismatch, "storage block \"{}\" has at least {} bytes, but its tensor has {}", block.name,
           block.least_bytes, size);
    }
    if (size > most_bytes_) {
      fail(ErrorCode::limit_exceeded, "the tensor for \"{}\" has {} bytes; this device's limit is {}", block.name, size,
           most_bytes_);
    }
    device_.bind_range(GL_SHADER_STORAGE_BUFFER, block.binding, buffers[i]->name(), 0, buffers[i]->size());
  }
}

}  // namespace gltensor::gl
