// Tensors whose values are in a texture, and the way there and back. The transfers need the context current.
#pragma once

#include "gl/transfer.h"
#include "graph/node.h"
#include "kernels/weights.h"
#include "runtime/caches.h"

namespace gltensor::runtime {

struct Resident {
  TexturePtr texture;
  kernels::Layout layout;
  std::uint64_t version = texture->version();

  /// Throws `invalid_state` if the texture has been written to since, or is a table that is mapped.
  void check_unchanged() const;
};

/// Null for a constant.
inline gl::Device* device_of(const graph::Node& node) { return static_cast<gl::Device*>(node.context.get()); }
/// Null unless the node is data on the GPU.
const Resident* resident_of(const graph::Node& node);

graph::NodePtr resident_node(TexturePtr texture, const kernels::Layout& layout, DataType type);
/// Throws `limit_exceeded` for an int64 that does not fit the GPU's integers.
void check_fits_gpu(const graph::HostData& values);
void upload(const graph::HostData& values, const kernels::Layout& layout, gl::Texture& texture);
/// Waits for the values, and gives them as `type`, which is of their kind.
graph::HostData download(const Resident& resident, DataType type);
/// The second half of that, for a read that has been started.
graph::HostData collect(const gl::Readback& read, const kernels::Layout& layout, DataType type);

/// Waits for the first element to reach the host, and drops it. It is how a benchmark knows that a run has ended.
void await_first_element(const Resident& resident);

/// What starts the key of each attachment that holds a device's memory. Such a one keeps its device alive, so no other
/// device can have the same key meanwhile.
inline std::string key_of(const gl::Device& device) { return text("device {} ", static_cast<const void*>(&device)); }

/// The texture of a node whose values the host has or can fold. It is uploaded once, and stays with the node.
TexturePtr uploaded(gl::Device& device, const graph::NodePtr& node, const kernels::Layout& layout, bool as_half);
/// The same for weights in a uniform buffer.
std::shared_ptr<const gl::Buffer> uploaded(gl::Device& device, const graph::NodePtr& node,
                                           const kernels::WeightBlock& block);

}  // namespace gltensor::runtime
