#pragma once

#include "gltensor/core/capabilities.h"

namespace gltensor::gl {

class Device;

/// Asks the driver what it can do, and tries what it only claims.
Capabilities probe_capabilities(Device& device, Profile profile);

}  // namespace gltensor::gl
