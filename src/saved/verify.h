#pragma once

#include "compiler/segment.h"

namespace gltensor::saved {

/// Throws `bad_file` with the fault, unless `is_sound`.
void require(bool is_sound, const char* fault);

/// Throws unless all its parts agree, so that running it touches no memory of the host's but its own. What its shaders
/// do is the driver's to judge.
void verify(const compiler::PlanContents& contents);

/// Throws `limit_exceeded` or `unsupported`, with what the plan needs and the device lacks.
void check_needs(const compiler::PlanContents& contents, const Capabilities& device);

}  // namespace gltensor::saved
