// The weights of a quantised layer stay bytes on the GPU, sixteen to a texel, and become floats as they are used.
#pragma once

#include "compiler/lane_choice.h"

namespace gltensor::compiler {

/// Whether a stage's weights are bytes, and so many that a block, which would hold floats, is not worth its room.
bool keeps_weights_as_bytes(const graph::Stage& stage);

/// If its weights are bytes, has it read them as such, and gives that tensor its layout.
void pack_weights_as_bytes(graph::Stage& stage, const Capabilities& capabilities, Layouts& layouts);

}  // namespace gltensor::compiler
