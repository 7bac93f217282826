// The flow of values through a program whose inputs all exist.
#pragma once

#include "onnx/program.h"

namespace gltensor::onnx {

/// Puts each step after those that it reads, and otherwise keeps the file's order. Throws `bad_file` for a cycle.
void sort_steps(Program& program);
/// Finds the readers of each value, and the inputs that decide shapes.
void trace_uses(Program& program);

}  // namespace gltensor::onnx
