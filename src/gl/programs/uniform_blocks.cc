#include "gl/programs/uniform_blocks.h"

#include <algorithm>

#include "core/integers.h"
#include "gl/programs/names.h"

namespace gltensor::gl {
namespace {

// std140 pads a block to a whole vector, though drivers differ on whether they report that.
constexpr std::size_t kVectorBytes = 16;

}  // namespace

UniformBlocks::UniformBlocks(Device& device, const std::vector<glsl::Variable>& declared) : device_(device) {
  std::int64_t count = 0;
  for (const glsl::Variable& block : declared) count += block.count;
  if (const int limit = device.capabilities().max_uniform_blocks; count > limit) {
    fail(ErrorCode::limit_exceeded, "the shader has {} uniform blocks; this device's limit is {}", count, limit);
  }
  for (const glsl::Variable& block : declared) {
    for (int i = 0; i < block.count; ++i) blocks_.push_back({block.element_name(i), block.used[i]});
  }
}

std::size_t UniformBlocks::index_of(std::string_view name) const { return index_named("uniform block", name, blocks_); }

UniformBlocks::Bindings UniformBlocks::attach(const Program& program, const std::vector<Program::Resource>& active) {
  Bindings bindings;
  for (const Program::Block& found : program.blocks()) {
    if (const std::size_t limit = device_.capabilities().max_uniform_block_size; found.size > limit) {
      fail(ErrorCode::limit_exceeded, "uniform block \"{}\" has {} bytes; this device's limit is {}", found.name,
           found.size, limit);
    }
    const int binding = count_of(bindings);
    device_.gl().UniformBlockBinding(program.name(), binding, binding);
    Block& block = blocks_[bindings.emplace_back(index_of(found.name))];
    if (block.size == 0) block.size = round_up(static_cast<std::int64_t>(found.size), kVectorBytes);
  }
  for (const Program::Resource& member : active) {
    const UniformType* type = uniform_type(member.type);
    if (member.block < 0 || !type) continue;
    // The members of an array of blocks are reported once, for one of its elements.
    const std::string_view owner = parse_element(blocks_[bindings[member.block]].name).array;
    for (Block& block : blocks_) {
      if (parse_element(block.name).array != owner) continue;
      (type->kind == ValueKind::floating ? block.has_floats : block.has_integers) = true;
    }
  }
  return bindings;
}

void UniformBlocks::check_element(const Block& block, ValueKind kind, std::size_t element_size) {
  const bool only_other_kind =
      kind == ValueKind::floating ? block.has_integers && !block.has_floats : block.has_floats && !block.has_integers;
  if (kind != ValueKind::other && only_other_kind) {
    fail(ErrorCode::type_mismatch, "uniform block \"{}\" holds only {}, but is being filled with {}{}", block.name,
         block.has_floats ? "floats" : "integers", kind_name(kind),
         kind == ValueKind::halves ? "; packed halves go in uint members" : "");
  }
  if (element_size > block.size || block.size % element_size >= kVectorBytes) {
    fail(ErrorCode::shape_mismatch, "uniform block \"{}\" has {} bytes, which values of {} bytes do not make up",
         block.name, block.size, element_size);
  }
}

std::optional<std::vector<std::byte>> UniformBlocks::contents(std::string_view name, ValueKind kind,
                                                              std::size_t element_size) const {
  const Block& block = blocks_[index_of(name)];
  if (block.size == 0) return std::nullopt;
  check_element(block, kind, element_size);
  return block.contents.empty() ? std::vector<std::byte>(block.size) : block.contents;
}

void UniformBlocks::set_contents(std::string_view name, std::vector<std::byte> contents) {
  Block& block = blocks_[index_of(name)];
  block.changed = block.changed || contents != block.contents;
  block.contents = std::move(contents);
}

void UniformBlocks::check_filled(const Bindings& bindings) const {
  for (const std::size_t index : bindings) {
    if (const Block& block = blocks_[index]; block.used && block.contents.empty()) {
      fail(ErrorCode::unbound, "uniform block \"{}\" was never filled; call attach_uniform_buffer first", block.name);
    }
  }
}

const Buffer& UniformBlocks::sent(Block& block) {
  if (block.changed) {
    // A block that nothing reads may still be active, and then it needs a buffer.
    block.contents.resize(block.size);
    if (block.buffer) {
      block.buffer->replace(block.contents.data());
      device_.check("sending a uniform block");
    } else {
      block.buffer.emplace(device_, GL_UNIFORM_BUFFER, GL_DYNAMIC_DRAW, block.size, block.contents.data());
    }
    block.changed = false;
  }
  return *block.buffer;
}

void UniformBlocks::bind(const Bindings& bindings, std::span<const Range> ranges) {
  for (int binding = 0; binding < count_of(bindings); ++binding) {
    Block& block = blocks_[bindings[binding]];
    const Range range = ranges.empty() ? Range{&sent(block)} : ranges[bindings[binding]];
    device_.bind_range(GL_UNIFORM_BUFFER, binding, range.buffer->name(), range.offset, block.size);
  }
}

}  // namespace gltensor::gl
