// What the last layers of the usual detectors mean.
#include <array>

#include "gltensor/runtime/elementwise.h"
#include "gltensor/runtime/reductions.h"
#include "gltensor/vision/detection.h"
#include "vision/checks.h"

namespace gltensor {
namespace {

using ops::Call;
using vision::columns;

/// Without its batch axis.
Tensor table_of(const Call& op, const char* role, const Tensor& output) {
  const Tensor values = vision::real(op, output, 2, 3);
  if (values.shape().rank() == 3 && values.shape()[0] != 1)
    op.fail(ErrorCode::shape_mismatch, "the {} {} must be for one image", role, values.shape());
  return reshape(values, {values.shape()[-2], values.shape()[-1]});
}

/// Candidates with the best of their classes.
Detections with_best_class(const Tensor& centres, const Tensor& sizes, const Tensor& scores) {
  return {keep_fp32(concat({centres - sizes / 2, centres + sizes / 2}, 1)), max(scores, 1),
          cast(argmax(scores, 1), DataType::int32)};
}

/// For each of YOLOX's candidates: its cell's column and row, and its stride.
Tensor yolox_cells(const Call& op, Size input, std::int64_t count) {
  constexpr std::array kStrides{8, 16, 32};
  vision::check_size(op, input);
  std::int64_t expected = 0;
  for (const int stride : kStrides) expected += std::int64_t{input.height / stride} * (input.width / stride);
  if (expected != count) {
    op.fail(ErrorCode::shape_mismatch, "an input of {}x{} has {} cells, but there are {} candidates", input.width,
            input.height, expected, count);
  }
  std::vector<std::int32_t> cells;
  for (const int stride : kStrides) {
    for (int row = 0; row < input.height / stride; ++row) {
      for (int column = 0; column < input.width / stride; ++column) cells.insert(cells.end(), {column, row, stride});
    }
  }
  return cast(Tensor::constant({count, 3}, cells), DataType::float32);
}

}  // namespace

Detections decode_ssd(const Tensor& offsets, const Tensor& scores, const Tensor& anchors, const SsdOptions& options) {
  const Call op("decode_ssd");
  const Tensor shifts = table_of(op, "offsets", offsets);
  const Tensor classes = table_of(op, "scores", scores);
  const Tensor places = table_of(op, "anchors", anchors);
  const std::int64_t count = places.shape()[0];
  const std::int64_t pairs = shifts.shape()[1] / 2;
  const int first_class = options.background ? 1 : 0;
  if (shifts.shape() != Shape{count, pairs * 2} || pairs < 2 || classes.shape()[0] != count ||
      classes.shape()[1] <= first_class || places.shape()[1] != 4) {
    op.fail(ErrorCode::shape_mismatch,
            "offsets {}, scores {} and anchors {} are not [N, 4 + 2 K], [N, classes] and [N, 4]", offsets.shape(),
            scores.shape(), anchors.shape());
  }
  Tensor xy = reshape(shifts, {count, pairs, 2});
  if (options.y_first) xy = flip(xy, 2);
  const std::vector<Tensor> anchor = split(places, {2, 2}, 1);
  const Tensor points = xy * options.centre_variance * unsqueeze(anchor[1], 1) + unsqueeze(anchor[0], 1);
  const Tensor growth = vision::element(xy, 1, 1) * options.size_variance;
  Detections found =
      with_best_class(vision::element(points, 1, 0), (options.log_sizes ? exp(growth) : growth) * anchor[1],
                      slice(classes, {1, first_class}));
  found.scores = keep_fp32(options.logits ? sigmoid(found.scores) : found.scores);
  found.labels = found.labels + first_class;
  if (pairs > 2) found.keypoints = keep_fp32(slice(points, {1, 2}));
  return found;
}

Detections decode_yolo(const Tensor& output, const YoloOptions& options) {
  const Call op("decode_yolo");
  const bool is_v8 = options.layout == Yolo::v8;
  const Tensor rows = is_v8 ? transpose(table_of(op, "output", output)) : table_of(op, "output", output);
  const std::int64_t count = rows.shape()[0];
  const std::int64_t first_class = is_v8 ? 4 : 5;
  const std::int64_t first_point = rows.shape()[1] - std::int64_t{3} * options.keypoints;
  if (options.keypoints < 0 || (options.keypoints > 0 && options.layout == Yolo::x))
    op.fail(ErrorCode::invalid_argument, "this layout cannot have {} keypoints", options.keypoints);
  if (first_point <= first_class)
    op.fail(ErrorCode::shape_mismatch, "{} has no room for a class beside {} keypoints", output.shape(),
            options.keypoints);
  Tensor centres = columns(rows, 0, 2);
  Tensor sizes = columns(rows, 2, 4);
  if (options.layout == Yolo::x) {
    const std::vector<Tensor> cells = split(yolox_cells(op, options.input, count), {2, 1}, 1);
    centres = (centres + cells[0]) * cells[1];
    sizes = exp(sizes) * cells[1];
  }
  Detections found = with_best_class(centres, sizes, columns(rows, first_class, first_point));
  found.scores = keep_fp32(is_v8 ? found.scores : found.scores * vision::element(rows, 1, 4));
  if (options.keypoints > 0)
    found.keypoints = keep_fp32(reshape(columns(rows, first_point, rows.shape()[1]), {count, options.keypoints, 3}));
  return found;
}

Tensor decode_heat_maps(const Tensor& maps, Size size) {
  using namespace ops;
  const Call op("decode_heat_maps");
  vision::check_size(op, size);
  const NodePtr heat = materialized(op.image(maps));
  const Shape shape = heat->shape;
  if (shape[2] * shape[3] == 0) op.fail(ErrorCode::shape_mismatch, "the maps of {} are empty", shape);
  const Tensor lines = reshape(tensor(heat), {shape[0], shape[1], shape[2] * shape[3]});
  const NodePtr peaks = op.node(cast(argmax(lines, 2), DataType::int32));
  const auto value = [&](Recorder& recorder, const Exprs& at) {
    const Expr index = clamp(recorder.load(peaks, {at[0], at[1]}), 0, shape[2] * shape[3] - 1);
    const Exprs peak{at[0], at[1], quotient(index, shape[3]), remainder(index, shape[3])};
    const Expr top = recorder.load(heat, peak);
    const auto position = [&](int axis, int side) {
      const auto beside = [&](int step) {
        Exprs place = peak;
        place[axis] = clamp(peak[axis] + step, 0, shape[axis] - 1);
        return recorder.load(heat, place);
      };
      const Expr bend = top * 2 - beside(-1) - beside(1);
      const Expr has_parabola = peak[axis] > 0 && peak[axis] < shape[axis] - 1 && bend > 0;
      const Expr shift = select(has_parabola, (beside(1) - beside(-1)) * 0.5 / bend, 0);
      return (to_float(peak[axis]) + shift + 0.5) * (side / static_cast<double>(shape[axis]));
    };
    return graph::pick(at[2], Exprs{position(3, size.width), position(2, size.height), top});
  };
  return keep_fp32(tensor(op.map({shape[0], shape[1], 3}, DataType::float32, value)));
}

}  // namespace gltensor
