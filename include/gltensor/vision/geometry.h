// Batches of boxes, points and matrices. A box is (left, top, right, bottom), and a matrix is [3, 3] by rows. Results
// stay float32 in a plan of halves. Each throws `shape_mismatch`, `type_mismatch` or `invalid_argument` at the call.
#pragma once

#include "gltensor/runtime/image.h"

namespace gltensor {

/// Squares about the centres of `boxes`, [N, 4], whose sides are `scale` times each box's longer one.
Tensor square_boxes(const Tensor& boxes, float scale = 1);
/// The boxes, [N, 4], around each item of `points`, [N, K, 2 or more].
Tensor bounding_boxes(const Tensor& points);
/// The angles, [N], of the lines between two of each item's `points`, [N, K, 2 or more]. They run clockwise from the
/// direction of x, in radians.
Tensor angles_between(const Tensor& points, int from, int to);

/// Matrices, [N, 3, 3], from positions in a crop of `size` to those in the image that `boxes` lie in. Each box is
/// turned clockwise about its centre by its angle. `warp_perspective` makes the crops, and `transform_points` takes
/// what is found in them back.
Tensor crop_matrices(const Tensor& boxes, Size size, const Operand& radians = 0);
/// The inverse of each matrix, with which `warp_perspective` puts a crop back. One that has none gives zeros.
Tensor invert_matrices(const Tensor& matrices);
/// Maps x and y of `points`, [N, K, 2 or more], by one matrix or by one for each item. Further values, such as a depth
/// or a score, stay as they are.
Tensor transform_points(const Tensor& points, const Tensor& matrices);

}  // namespace gltensor
