#include "gltensor/vision/drawing.h"

#include <array>

#include "gltensor/runtime/elementwise.h"
#include "vision/checks.h"

namespace gltensor {
namespace {

using namespace ops;

// As many as a float holds exactly, so that its exponent names the highest.
constexpr int kBoxesInWord = 24;

NodePtr canvas_of(const Call& op, const Tensor& image) {
  NodePtr node = op.image(image);
  if (const Shape& shape = node->shape; shape[0] != 1 || (shape[1] != 3 && shape[1] != 4))
    op.fail(ErrorCode::shape_mismatch, "needs one image of 3 or 4 channels, but was given {}", shape);
  return node;
}

/// [count, 3].
Tensor one_color_each(const Call& op, const Tensor& colors, std::int64_t count) {
  const NodePtr list = op.batch_of("colour", colors, {3});
  if (list->shape[0] != 1 && list->shape[0] != count)
    op.fail(ErrorCode::shape_mismatch, "there are {} colours for {} things to draw", list->shape[0], count);
  return broadcast_to(cast(tensor(list), DataType::float32), {count, 3});
}

/// [length, words], with a bit for each box that covers that column, or with `side` 1 that row.
NodePtr covering_bits(const Call& op, const NodePtr& boxes, int side, std::int64_t length) {
  std::array<std::int32_t, kBoxesInWord> powers{};
  for (int i = 0; i < kBoxesInWord; ++i) powers[i] = 1 << i;
  const NodePtr bits = op.node(Tensor::constant({kBoxesInWord}, powers));
  const std::int64_t count = boxes->shape[0];
  const auto bit = [&](Recorder& recorder, const Exprs& at, const Exprs& counters) {
    const Expr box = at[1] * kBoxesInWord + counters[0];
    const auto edge = [&](int i) { return recorder.load(boxes, {min(box, count - 1), recorder.integer(i)}); };
    const Expr centre = to_float(at[0]) + 0.5;
    return select(box < count && edge(side) <= centre && centre < edge(side + 2), recorder.load(bits, counters), 0);
  };
  const Shape shape{length, ceil_div(count, kBoxesInWord)};
  return graph::reduce({op.name(), shape, DataType::int32}, Op::add, {std::min<std::int64_t>(count, kBoxesInWord)},
                       bit);
}

Tensor filled(const Call& op, const Tensor& image, const Tensor& boxes, const Tensor& colors) {
  const NodePtr canvas = canvas_of(op, image);
  const NodePtr edges = op.node(keep_fp32(boxes));
  const NodePtr paint = op.node(one_color_each(op, colors, edges->shape[0]));
  const Shape& shape = canvas->shape;
  if (edges->shape[0] == 0 || shape.elements() == 0) return image;
  const NodePtr rows = covering_bits(op, edges, 1, shape[2]);
  const NodePtr columns = covering_bits(op, edges, 0, shape[3]);
  const auto last_in_word = [&](Recorder& recorder, const Exprs& at, const Exprs& word) {
    const Expr both =
        call(Op::bit_and, recorder.load(rows, {at[0], word[0]}), recorder.load(columns, {at[1], word[0]}));
    const Expr highest = call(Op::float_bits, to_float(both)) / (1 << 23) - 127;
    return select(both > 0, word[0] * kBoxesInWord + highest, -1);
  };
  const NodePtr on_top =
      graph::reduce({op.name(), {shape[2], shape[3]}, DataType::int32}, Op::maximum, {rows->shape[1]}, last_in_word);
  const auto pixel = [&](Recorder& recorder, const Exprs& at) {
    const Expr box = recorder.load(on_top, {at[2], at[3]});
    const Expr color = recorder.load(paint, {clamp(box, 0, paint->shape[0] - 1), min(at[1], 2)});
    return select(box < 0, recorder.load(canvas, at), select(at[1] < 3, color, 1));
  };
  return tensor(op.map(sizes_of(shape), canvas->type, pixel, Form::image));
}

/// Rectangles to fill, with a colour for each.
struct Strokes {
  /// Each of N things has K rectangles, [N, K, 4], which are drawn only where `is_shown`, [N, 1 or K, 1].
  void add(const Tensor& rectangles, const Tensor& is_shown, const Tensor& color) {
    const Shape& shape = rectangles.shape();
    boxes.push_back(reshape(where(is_shown, rectangles, 0), {shape[0] * shape[1], 4}));
    colors.push_back(reshape(broadcast_to(unsqueeze(color, 1), {shape[0], shape[1], 3}), {shape[0] * shape[1], 3}));
  }

  void add_points(const Tensor& points, Tensor is_shown, const Tensor& color, const DrawOptions& options) {
    const Tensor places = vision::columns(points, 0, 2);
    if (points.shape()[2] > 2) is_shown = is_shown & (vision::columns(points, 2, 3) >= options.min_score);
    add(concat({places - options.thickness, places + options.thickness}, 2), is_shown, color);
  }

  [[nodiscard]] Tensor over(const Call& op, const Tensor& image) const {
    return filled(op, image, concat(boxes), concat(colors));
  }

  std::vector<Tensor> boxes;
  std::vector<Tensor> colors;
};

}  // namespace

Tensor label_colors(const Tensor& labels) {
  constexpr std::array<std::uint8_t, 36> kPalette{0,   230, 118, 255, 64,  129, 41,  182, 246, 255, 214, 0,
                                                  179, 136, 255, 255, 145, 0,   29,  233, 182, 255, 82,  82,
                                                  198, 255, 0,   83,  109, 254, 234, 128, 252, 255, 255, 255};
  const Tensor numbers = tensor(Call("label_colors").node(labels, Accepts::indices));
  return gather(cast(Tensor::constant({12, 3}, kPalette), DataType::float32) / 255, mod(numbers, 12));
}

Tensor fill_boxes(const Tensor& image, const Tensor& boxes, const Tensor& colors) {
  const Call op("fill_boxes");
  return filled(op, image, vision::box_list(op, boxes), colors);
}

Tensor draw_detections(const Tensor& image, const Detections& found, const DrawOptions& options) {
  const Call op("draw_detections");
  const Detections all = vision::checked(op, found);
  const Tensor is_real = unsqueeze(all.labels >= 0, {1, 2});
  const Tensor colors = label_colors(all.labels);
  // The top, bottom, left and right lines, from the box's edges.
  const Tensor lines = gather(all.boxes, Tensor::constant({4, 4}, {0, 1, 2, 1, 0, 3, 2, 3, 0, 1, 0, 3, 2, 1, 2, 3}), 1);
  Strokes strokes;
  strokes.add(lines + Tensor::constant({4}, {-0.5F, -0.5F, 0.5F, 0.5F}) * options.thickness, is_real, colors);
  if (all.keypoints) strokes.add_points(all.keypoints, is_real, colors, options);
  return strokes.over(op, image);
}

Tensor draw_points(const Tensor& image, const Tensor& points, const Tensor& colors, const DrawOptions& options) {
  const Call op("draw_points");
  const Tensor lists = vision::point_lists(op, points);
  Strokes strokes;
  strokes.add_points(lists, full({}, 1, DataType::boolean), one_color_each(op, colors, lists.shape()[0]), options);
  return strokes.over(op, image);
}

Tensor draw_mask(const Tensor& image, const Tensor& mask, const Tensor& color, float opacity) {
  const Call op("draw_mask");
  const Shape shape = canvas_of(op, image)->shape;
  const Tensor share = clip(vision::real(op, mask, 4, 4), 0, 1) * opacity;
  Tensor tint = vision::real(op, color);
  if (tint.shape() == Shape{3}) tint = reshape(tint, {1, 3, 1, 1});
  const Shape& small = share.shape();
  if (small[0] != 1 || small[1] != 1 ||
      (tint.shape() != Shape{1, 3, 1, 1} && tint.shape() != Shape{1, 3, small[2], small[3]}))
    op.fail(ErrorCode::shape_mismatch, "the mask {} and the colour {} are not [1, 1, H, W], and [3] or [1, 3, H, W]",
            small, color.shape());
  const Tensor layer = resize(concat({tint * share, share}, 1), {shape[2], shape[3]});
  const Tensor under = cast(image, DataType::float32) * (1 - slice(layer, {1, 3}));
  return cast(under + slice(layer, {.axis = 1, .stop = shape[1]}), image.type());
}

}  // namespace gltensor
