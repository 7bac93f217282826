#pragma once

#include <functional>

#include "gl/device/device.h"

namespace gltensor::gl {

/// The seconds that the GPU spends on what `work` submits: by timer query where the driver has a sound one to spare,
/// and otherwise by waiting for the GPU before and after.
double time_on_gpu(Device& device, const std::function<void()>& work);

}  // namespace gltensor::gl
