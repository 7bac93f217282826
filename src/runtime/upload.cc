#include "runtime/upload.h"

#include "runtime/resident.h"

namespace gltensor::runtime {

using compiler::Blueprint;

TexturePtr uploaded(gl::Device& device, const Blueprint::Uploaded& contents, StorageType storage) {
  const auto suits = [&](const Upload& known) {
    const auto* layout = std::get_if<compiler::Layout>(&known.packing);
    return known.device == &device && layout && *layout == contents.layout && known.texture->storage().type == storage;
  };
  if (const auto known = contents.values->uploads().find(suits)) return known->texture;
  TexturePtr texture = device.service<TexturePool>().lease(storage, contents.layout.extent());
  upload(*contents.values, contents.layout, *texture);
  contents.values->uploads().keep(std::make_shared<Upload>(Upload{&device, contents.layout, texture}));
  return texture;
}

BufferPtr uploaded(gl::Device& device, const Blueprint::Block& block) {
  const graph::Values& values = *block.values;
  const auto suits = [&](const Upload& known) {
    const auto* packing = std::get_if<compiler::WeightBlock>(&known.packing);
    return known.device == &device && packing && packing->packs_like(block.packing);
  };
  if (const auto known = values.uploads().find(suits)) return known->buffer;
  const std::vector<float> packed = values.type() == DataType::float32
                                        ? block.packing.pack(values.data<float>())
                                        : block.packing.pack(values.converted(DataType::float32).data<float>());
  const bool in_halves = block.packing.holds_halves();
  const std::vector<half> halves(packed.begin(), in_halves ? packed.end() : packed.begin());
  const void* contents = in_halves ? static_cast<const void*>(halves.data()) : packed.data();
  BufferPtr buffer = std::make_shared<gl::Buffer>(gl::Buffer::uniforms(device, block.packing.bytes(), contents));
  values.uploads().keep(std::make_shared<Upload>(Upload{&device, block.packing, nullptr, buffer}));
  return buffer;
}

void drop_uploads(const gl::Device& device, const Blueprint& blueprint) {
  const auto is_here = [&](const Upload& known) { return known.device == &device; };
  for (const Blueprint::Texture& texture : blueprint.textures) {
    if (const auto* contents = std::get_if<Blueprint::Uploaded>(&texture.contents))
      contents->values->uploads().drop(is_here);
  }
  for (const Blueprint::Block& block : blueprint.blocks) block.values->uploads().drop(is_here);
  if (blueprint.prelude) drop_uploads(device, *blueprint.prelude);
}

}  // namespace gltensor::runtime
