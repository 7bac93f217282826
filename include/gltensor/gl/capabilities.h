// `Capabilities` is plain data, and so is defined in the core.
#pragma once

#include "gltensor/core/capabilities.h"
