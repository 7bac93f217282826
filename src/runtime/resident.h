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
  mutable std::uint64_t version = texture->version();

  /// For its maker, before anyone else has it.
  void accept_writes() const { version = texture->version(); }
  /// Throws `invalid_state` if the texture has been written to since, or is a table that is mapped.
  void check_unchanged() const;
};

/// Null unless the node is data on the GPU.
const Resident* resident_of(const graph::Node& node);

/// `holds_words` makes each pair of int32 one int64.
graph::NodePtr resident_node(TexturePtr texture, const compiler::Layout& layout, DataType type,
                             bool holds_words = false);
/// Whether nothing but this pointer keeps a node that `resident_node` made, or its texture, alive.
bool is_held_once(const graph::NodePtr& node);
/// As `pack` has them.
void upload(const HostData& values, const compiler::Layout& layout, gl::Texture& texture);
/// Waits for the values of a node that has a resident.
HostData download(const graph::Node& node);
/// The second half of that, for a read that has been started. `type` and `elements` are the node's.
HostData collect(const gl::Readback& read, const compiler::Layout& layout, DataType type, std::int64_t elements);

/// Waits for the first element to reach the host, and drops it. Then the passes before it have ended.
void await_first_element(const Resident& resident);

}  // namespace gltensor::runtime
