#include "vision/checks.h"

#include "gltensor/runtime/elementwise.h"

namespace gltensor::vision {

Tensor real(const Call& op, const Tensor& x, int lowest_rank, int highest_rank) {
  return cast(ops::tensor(op.node(x, ops::Accepts::floats, lowest_rank, highest_rank)), DataType::float32);
}

Tensor box_list(const Call& op, const Tensor& boxes) { return real(op, ops::tensor(op.batch_of("box", boxes, {4}))); }

Tensor point_lists(const Call& op, const Tensor& points) {
  Tensor lists = real(op, points);
  if (const Shape& shape = lists.shape(); shape.rank() != 3 || shape[2] < 2)
    op.fail(ErrorCode::shape_mismatch, "the points are {}, but must be [N, K, 2 or more]", shape);
  return lists;
}

Detections checked(const Call& op, const Detections& found) {
  Detections all{real(op, found.boxes, 2, 2), real(op, found.scores, 1, 1),
                 cast(ops::tensor(op.node(found.labels, ops::Accepts::indices, 1, 1)), DataType::int32),
                 found.keypoints ? point_lists(op, found.keypoints) : Tensor()};
  const std::int64_t count = all.scores.shape()[0];
  if (all.boxes.shape() != Shape{count, 4} || all.labels.shape()[0] != count) {
    op.fail(ErrorCode::shape_mismatch, "boxes {}, scores {} and labels {} are not [N, 4], [N] and [N]",
            all.boxes.shape(), all.scores.shape(), all.labels.shape());
  }
  if (all.keypoints && (all.keypoints.shape()[0] != count || all.keypoints.shape()[2] > 3))
    op.fail(ErrorCode::shape_mismatch, "the keypoints are {}, but must be [{}, K, 2 or 3]", all.keypoints.shape(),
            count);
  return all;
}

void check_size(const Call& op, Size size) {
  if (size.width < 1 || size.height < 1)
    op.fail(ErrorCode::invalid_argument, "the size is {}x{}, but must be positive", size.width, size.height);
}

Tensor columns(const Tensor& x, std::int64_t start, std::int64_t stop) { return slice(x, {-1, start, stop}); }

}  // namespace gltensor::vision
