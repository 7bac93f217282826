#pragma once

#include "compiler/blueprint.h"
#include "core/integers.h"
#include "gltensor/runtime/plan.h"

namespace gltensor::runtime {

inline PassInfo info_of(const compiler::Blueprint::Pass& pass, const Shape& shape) {
  return {.name = pass.name,
          .shape = shape,
          .draws = count_of(pass.launches),
          .operations = pass.operations,
          .work = pass.work(),
          .layers = pass.layers,
          .estimated_seconds = pass.time * 1e-6};
}

}  // namespace gltensor::runtime
