// Tensors whose values are in a texture, and the way there and back. The transfers need the context current.
#pragma once

#include "compiler/layout.h"
#include "gl/programs/readback.h"
#include "graph/node.h"
#include "runtime/texture_pool.h"

namespace gltensor::runtime {

struct Resident {
  TexturePtr texture;
  compiler::Layout layout;
  std::uint64_t version = texture->version();

  /// Throws `invalid_state` if the texture has been written to since, or is a table that is mapped.
  void check_unchanged() const;
};

/// Null unless the node is data on the GPU.
const Resident* resident_of(const graph::Node& node);

graph::NodePtr resident_node(TexturePtr texture, const compiler::Layout& layout, DataType type);
/// Throws `limit_exceeded` for an int64 that does not fit the GPU's integers.
void check_fits_gpu(const HostData& values);
void upload(const HostData& values, const compiler::Layout& layout, gl::Texture& texture);
/// Waits for the values, and gives them as `type`, which is of their kind.
HostData download(const Resident& resident, DataType type);
/// The second half of that, for a read that has been started.
HostData collect(const gl::Readback& read, const compiler::Layout& layout, DataType type);

/// Waits for the first element to reach the host, and drops it. Then the passes before it have ended.
void await_first_element(const Resident& resident);

}  // namespace gltensor::runtime
