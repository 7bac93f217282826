#pragma once

namespace gltensor::gl {

class Device;

/// What an RGBA16F target does to the floats that are drawn to it, which ES 3.0 leaves open.
struct HalfStores {
  bool loses_values = false;  ///< Subnormals or infinities.
  bool rounds_to_nearest = false;
};

/// RGBA16F must be renderable. A driver that draws nothing, such as one for testing compilers, shows neither.
HalfStores probe_half_stores(Device& device);

}  // namespace gltensor::gl
