#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gl/programs/uniforms.h"
#include "gl/resources/buffer.h"

namespace gltensor::gl {

/// The contents of a filter's uniform blocks, which all its programs share.
class UniformBlocks {
 public:
  /// The block at each binding point of one program.
  using Bindings = std::vector<std::size_t>;

  /// Part of a buffer that the caller keeps, which stands in for a block's own contents in one draw.
  struct Range {
    const Buffer* buffer = nullptr;
    std::size_t offset = 0;
  };

  /// Throws `limit_exceeded` if there are too many.
  UniformBlocks(Device& device, const std::vector<glsl::Variable>& declared);

  /// Learns the blocks' sizes and gives each a binding point. Throws `limit_exceeded` for one that is too large.
  Bindings attach(const Program& program, const std::vector<Program::Resource>& active);
  /// A copy to fill with elements of this kind and size, or nothing if the driver has optimised the block away.
  [[nodiscard]] std::optional<std::vector<std::byte>> contents(std::string_view name, ValueKind kind,
                                                               std::size_t element_size) const;
  void set_contents(std::string_view name, std::vector<std::byte> contents);
  /// Throws `unbound` if the shader reads a block that was never filled.
  void check_filled(const Bindings& bindings) const;
  /// Sends what has changed, and binds. `ranges` is empty, or has one for each block in the order declared.
  void bind(const Bindings& bindings, std::span<const Range> ranges);

 private:
  struct Block {
    std::string name;
    bool used = false;
    std::size_t size = 0;  ///< 0 if the driver has optimised it away.
    bool has_floats = false;
    bool has_integers = false;
    bool changed = true;
    std::vector<std::byte> contents{};  ///< Empty until filled.
    std::optional<Buffer> buffer{};
  };

  std::size_t index_of(std::string_view name) const;
  static void check_element(const Block& block, ValueKind kind, std::size_t element_size);
  const Buffer& sent(Block& block);

  Device& device_;
  std::vector<Block> blocks_;
};

}  // namespace gltensor::gl
