// FlatBuffers, in a namespace of ours, so that a host's own of any version links beside it.
#pragma once

#define flatbuffers gltensor::flatbuffers  // NOLINT(bugprone-macro-parentheses)
#define flexbuffers gltensor::flexbuffers  // NOLINT(bugprone-macro-parentheses)
// Its assertions abort, and its locale is in a library that nothing here needs.
#define FLATBUFFERS_ASSERT(condition) static_cast<void>(sizeof(condition))
#define FLATBUFFERS_LOCALE_INDEPENDENT 0
#include <flatbuffers/flatbuffers.h>
#include <flatbuffers/flexbuffers.h>
#undef flatbuffers
#undef flexbuffers
