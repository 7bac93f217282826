// The flow of values through a network whose inputs all exist.
#pragma once

#include "model/network.h"

namespace gltensor::model {

/// Puts each layer after those that it reads, and otherwise keeps the file's order. Throws `bad_file` for a cycle.
void sort_layers(Network& network);
/// Finds the readers of each value, and the inputs that decide shapes.
void trace_uses(Network& network);

}  // namespace gltensor::model
