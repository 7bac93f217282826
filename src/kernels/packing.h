// Between row-major host memory and a layout's texels. Both sides hold values of one size.
#pragma once

#include "gltensor/gl/texel_view.h"
#include "kernels/layout.h"

namespace gltensor::kernels {

/// Texels that the layout does not use become zero.
void pack(const Layout& layout, const void* elements, const TexelView& texels);
void unpack(const Layout& layout, const ConstTexelView& texels, void* elements);

}  // namespace gltensor::kernels
