// Between row-major host memory and the order in which the GPU has it.
#pragma once

#include "compiler/weights.h"
#include "core/storage.h"
#include "gltensor/gl/texel_view.h"

namespace gltensor::runtime {

/// Texels that the layout does not use become zero. A finite value that is too large for a half saturates. An int64
/// must fit 32 bits.
void pack(const compiler::Layout& layout, const HostData& values, const TexelView& texels);
/// The same, as all the texels of a texture of the layout's extent.
HostData packed_texels(const compiler::Layout& layout, const HostData& values, const Storage& storage);
/// Both sides hold values of one size.
void unpack(const compiler::Layout& layout, const ConstTexelView& texels, void* elements);
/// The contents of a uniform buffer, as floats or halves.
HostData packed_block(const HostData& values, const compiler::WeightBlock& packing);

}  // namespace gltensor::runtime
