// `Model`, with what is particular to ONNX. The library is `gltensor::model`, which is also called `gltensor::onnx`.
#pragma once

#include "gltensor/model/model.h"
#include "gltensor/onnx/format.h"
