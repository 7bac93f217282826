#pragma once

namespace gltensor::gl {

class Device;

/// Whether subnormals and infinities come back from an RGBA16F target, which must be renderable, as they were drawn.
bool keeps_all_halves(Device& device);

}  // namespace gltensor::gl
