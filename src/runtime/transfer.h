// Putting any tensor into a given texture. Only one that is still to be computed needs the compiler.
#pragma once

#include "runtime/evaluator.h"

namespace gltensor::runtime {

/// Writes the node, or a box of it if that is not null, as a plan's input. `layout` is that of an int64's words. It
/// needs the context current.
void write_input(const TexturePtr& texture, const compiler::Layout& layout, const graph::NodePtr& node,
                 const graph::Box* box, const compiler::Tuning& tuning);

/// Throws unless such a tensor, of that device or of none, can be drawn into `texture`.
void check_destination(const compiler::Port& port, const gl::Device* device, const gl::Texture& texture);
/// Draws data, or a reshape of it, into a texture that has passed that check.
void write_picture(const TexturePtr& texture, const graph::NodePtr& node);

}  // namespace gltensor::runtime
