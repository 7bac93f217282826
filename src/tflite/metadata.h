#pragma once

#include "tflite/tensors.h"

namespace gltensor::tflite {

/// Gives a network's inputs and outputs the normalisation and the labels that the file's metadata has for them.
void apply_metadata(std::string_view file, const Table& model, const WeightReader& buffers, Allowance& entries,
                    model::Network& network);

}  // namespace gltensor::tflite
