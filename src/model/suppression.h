#pragma once

#include "model/lowering.h"
#include "model/scope.h"

namespace gltensor::model {

/// Greedy non-maximum suppression of each class of each item, on the GPU. `boxes` is [items, N, 4], each as two
/// opposite corners. `scores` is [items, classes, N], with -infinity for a box that is no candidate. A box goes if its
/// intersection over union with a better one is past `overlap`.
///
/// It gives int32 [items, classes, at most `most`]: the boxes that stay, best first, and then -1. The layer that calls
/// it has to be one that `controls`, since a long search asks after each round whether anything is left.
Tensor suppress(Scope& scope, const Tensor& boxes, const Tensor& scores, const Tensor& overlap, std::int64_t most);

}  // namespace gltensor::model
