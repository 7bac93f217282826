// Values from the host on the GPU. Each goes up once, and stays for as long as the values do. They need the context
// current.
#pragma once

#include <memory>
#include <variant>

#include "compiler/blueprint.h"
#include "gl/resources/buffer.h"
#include "runtime/texture_pool.h"

namespace gltensor::runtime {

using BufferPtr = std::shared_ptr<const gl::Buffer>;

/// One copy of some `graph::Values` or packed bytes, in a texture or a uniform buffer. Either keeps its device alive.
struct Upload {
  const gl::Device* device;
  std::variant<std::monostate, compiler::Layout, compiler::WeightBlock> packing{};
  TexturePtr texture{};
  BufferPtr buffer{};
};

TexturePtr uploaded(gl::Device& device, const compiler::Blueprint::Uploaded& contents, StorageType storage);
TexturePtr uploaded(gl::Device& device, const compiler::Packed& texels, StorageType storage, const Extent& extent);
BufferPtr uploaded(gl::Device& device, const compiler::Blueprint::Block& block);
/// Lets go of this device's copies of all the values that a blueprint has.
void drop_uploads(const gl::Device& device, const compiler::Blueprint& blueprint);

}  // namespace gltensor::runtime
