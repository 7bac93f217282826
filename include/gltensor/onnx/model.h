// ONNX models. This is the library `gltensor::onnx`, and `gltensor.h` does not include it.
#pragma once

#include "gltensor/model/model.h"
#include "gltensor/onnx/format.h"
