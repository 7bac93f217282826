// Small compositions of public operators, which importers and the vision operators share.
#pragma once

#include <vector>

#include "gltensor/runtime/indexing.h"

namespace gltensor::composed {

/// The element at a position of an axis, which goes away.
Tensor element(const Tensor& x, int axis, std::int64_t position);
/// Of the point (x, y), from -pi to pi.
Tensor angle_of(const Tensor& x, const Tensor& y);
/// Along a new axis.
Tensor stacked(const std::vector<Tensor>& parts, int axis);

/// A round of greedy non-maximum suppression: takes the best box of each list `count` times, and each time strikes it,
/// and those whose intersection over union with it is past `overlap`, out of `scores`.
///
/// `boxes` is [items, N, 4], each as two opposite corners. `scores` is [items, lists, N], with -infinity for a box that
/// is no candidate. With `labels`, [items, N], a box strikes out only its own kind. It gives int32 [items, lists,
/// count]: the positions, and then -1.
Tensor pick_boxes(const Tensor& boxes, Tensor& scores, const Operand& overlap, std::int64_t count,
                  const Tensor& labels = {});

}  // namespace gltensor::composed
