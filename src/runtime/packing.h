// Between row-major host memory and a layout's texels. Both sides hold values of one size.
#pragma once

#include "compiler/layout.h"
#include "gltensor/gl/texel_view.h"

namespace gltensor::runtime {

/// Texels that the layout does not use become zero.
void pack(const compiler::Layout& layout, const void* elements, const TexelView& texels);
void unpack(const compiler::Layout& layout, const ConstTexelView& texels, void* elements);

}  // namespace gltensor::runtime
