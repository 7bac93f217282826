#include "runtime/upload.h"

#include "core/timing.h"
#include "gl/resources/transfer.h"
#include "runtime/packing.h"
#include "runtime/resident.h"

namespace gltensor::runtime {
namespace {

using compiler::Blueprint;

const graph::Memo<Upload>& uploads_of(const Blueprint::Block& block) {
  return block.packing ? block.values->uploads() : block.packed->uploads;
}

}  // namespace

TexturePtr uploaded(gl::Device& device, const Blueprint::Uploaded& contents, StorageType storage) {
  const auto suits = [&](const Upload& known) {
    const auto* layout = std::get_if<compiler::Layout>(&known.packing);
    return known.device == &device && layout && *layout == contents.layout && known.texture->storage().type == storage;
  };
  if (const auto known = contents.values->uploads().find(suits)) return known->texture;
  const Timed timer(device.stats().seconds_on_weights);
  TexturePtr texture = device.service<TexturePool>().lease(storage, contents.layout.extent());
  upload(*contents.values, contents.layout, *texture);
  contents.values->uploads().keep(std::make_shared<Upload>(Upload{&device, contents.layout, texture}));
  return texture;
}

TexturePtr uploaded(gl::Device& device, const compiler::Packed& texels, StorageType storage, const Extent& extent) {
  const auto suits = [&](const Upload& known) {
    return known.texture && known.texture->storage().type == storage && known.texture->extent() == extent;
  };
  if (const auto known = texels.uploads.find(suits)) return known->texture;
  const Timed timer(device.stats().seconds_on_weights);
  TexturePtr texture = device.service<TexturePool>().lease(storage, extent);
  gl::upload_texels(*texture, texels.bytes.data());
  return texels.uploads.keep(std::make_shared<Upload>(Upload{&device, {}, texture}))->texture;
}

BufferPtr uploaded(gl::Device& device, const Blueprint::Block& block) {
  const graph::Memo<Upload>& uploads = uploads_of(block);
  const auto suits = [&](const Upload& known) {
    const auto* packing = std::get_if<compiler::WeightBlock>(&known.packing);
    return known.device == &device && known.buffer &&
           (!block.packing || (packing && packing->packs_like(*block.packing)));
  };
  if (const auto known = uploads.find(suits)) return known->buffer;
  const Timed timer(device.stats().seconds_on_weights);
  const auto keep = [&](Upload upload, const void* contents) {
    upload.buffer = std::make_shared<gl::Buffer>(gl::Buffer::uniforms(device, block.bytes(), contents));
    return uploads.keep(std::make_shared<Upload>(std::move(upload)))->buffer;
  };
  if (!block.packing) return keep({&device}, block.packed->bytes.data());
  return keep({&device, *block.packing}, packed_block(*block.values, *block.packing).data());
}

void drop_uploads(const gl::Device& device, const Blueprint& blueprint) {
  const auto is_here = [&](const Upload& known) { return known.device == &device; };
  for (const Blueprint::Texture& texture : blueprint.textures) {
    if (const auto* contents = std::get_if<Blueprint::Uploaded>(&texture.contents))
      contents->values->uploads().drop(is_here);
    if (const auto* packed = std::get_if<compiler::PackedPtr>(&texture.contents)) (*packed)->uploads.drop(is_here);
  }
  for (const Blueprint::Block& block : blueprint.blocks) uploads_of(block).drop(is_here);
  if (blueprint.prelude) drop_uploads(device, *blueprint.prelude);
}

}  // namespace gltensor::runtime
