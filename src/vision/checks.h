// The arguments that the vision operators share.
#pragma once

#include "gltensor/vision/detection.h"
#include "ops/composed.h"
#include "ops/support.h"

namespace gltensor::vision {

using composed::element;
using ops::Call;

/// Floats of any type, as float32.
Tensor real(const Call& op, const Tensor& x, int lowest_rank = 0, int highest_rank = Shape::kMaxRank);
/// As [N, 4].
Tensor box_list(const Call& op, const Tensor& boxes);
/// [N, K, 2 or more].
Tensor point_lists(const Call& op, const Tensor& points);
/// With its floats as float32, and its labels as int32.
Detections checked(const Call& op, const Detections& found);
/// Throws unless both sides are positive.
void check_size(const Call& op, Size size);
/// From `start` up to `stop` of the last axis.
Tensor columns(const Tensor& x, std::int64_t start, std::int64_t stop);

}  // namespace gltensor::vision
