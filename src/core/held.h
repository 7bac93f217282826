#pragma once

#include "core/format.h"

namespace gltensor {

/// The pointer behind a public object. Throws `invalid_state` if that was moved from.
template <class Pointer>
const Pointer& held(const Pointer& pointer, const char* owner) {
  if (!pointer) fail(ErrorCode::invalid_state, "this {} was moved from", owner);
  return pointer;
}

}  // namespace gltensor
