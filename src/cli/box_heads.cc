// The heads of detectors.
#include <algorithm>

#include "cli/heads.h"
#include "gltensor/runtime/elementwise.h"
#include "gltensor/runtime/reductions.h"

namespace gltensor::cli {
namespace {

/// Whether there are so many outputs, and each is [1, rows, columns].
bool are_tables(const std::vector<Tensor>& outputs, std::size_t count) {
  const auto is_table = [](const Tensor& x) { return x.shape().rank() == 3 && x.shape()[0] == 1; };
  return outputs.size() == count && std::all_of(outputs.begin(), outputs.end(), is_table);
}

Tensor part(const Tensor& table, std::int64_t first, std::int64_t count) {
  return slice(table, {-1, first, first + count});
}

std::int64_t cells_in(Size size, int stride) {
  return std::int64_t{(size.width + stride - 1) / stride} * ((size.height + stride - 1) / stride);
}

std::int64_t pyramid_cells(Size size) { return cells_in(size, 8) + cells_in(size, 16) + cells_in(size, 32); }

/// Each cell of the strides 8, 16 and 32 as an anchor, about a point that lies `inset` of the way through it.
Tensor cell_anchors(Size size, float inset) {
  std::vector<Tensor> layers;
  for (const int stride : {8, 16, 32}) {
    const Tensor centres = ssd_anchors(size, {.strides = {stride}, .aspect_ratios = {}, .centres_only = true});
    layers.push_back(concat({part(centres, 0, 2) + (inset - 0.5) * stride, part(centres, 2, 2) * stride}, 1));
  }
  return concat(layers);
}

/// Three outputs from `first` on, one for each of those strides, as one table. It is no tensor unless they fit.
Tensor joined_layers(const HeadInput& input, std::size_t first) {
  const auto start = input.outputs.begin() + static_cast<std::ptrdiff_t>(first);
  for (int i = 0; i < 3; ++i) {
    if (start[i].shape() != Shape{1, cells_in(input.size, 8 << i), start[0].shape()[2]}) return {};
  }
  return squeeze(concat({start, start + 3}, 1), 0);
}

Findings in_pixels(Detections found, Size size) {
  const Tensor scale = pixels_per_unit(found.boxes, size);
  found.boxes = found.boxes * tile(scale, 2);
  if (found.keypoints) found.keypoints = found.keypoints * pad(scale, 0, found.keypoints.shape()[2] - 2, {.value = 1});
  return {found};
}

Detections with_best_class(const Tensor& boxes, const Tensor& scores) {
  return {boxes, max(scores, 1), argmax(scores, 1)};
}

/// A YOLO's first output, if it has so many candidates along `axis`. A second one holds prototypes of masks.
Tensor yolo_table(const HeadInput& input, int axis, std::int64_t count, std::int64_t fewest_values) {
  const std::vector<Tensor>& all = input.outputs;
  if (!are_tables({all[0]}, 1) || (all[0].shape()[axis] != count && !input.is_named)) return {};
  const std::int64_t prototypes = all.size() == 2 && all[1].shape().rank() == 4 ? all[1].shape()[1] : 0;
  const std::int64_t values = all[0].shape()[3 - axis] - prototypes;
  return values < fewest_values ? Tensor() : slice(all[0], {.axis = 3 - axis, .stop = values});
}

}  // namespace

std::optional<Findings> read_ssd(const HeadInput& input) {
  if (!are_tables(input.outputs, 2)) return std::nullopt;
  // TensorFlow's object detectors, and then MediaPipe's for near faces and palms, for poses, and for far faces.
  const std::vector<AnchorOptions> known{{.strides = {16, 32, 64, 128, 256, 512},
                                          .aspect_ratios = {1, 2, 0.5F, 3, 1.0F / 3},
                                          .three_in_first_layer = true},
                                         {.strides = {8, 16, 16, 16}, .centres_only = true},
                                         {.strides = {8, 16, 32, 32, 32}, .centres_only = true},
                                         {.strides = {4}, .aspect_ratios = {}, .centres_only = true}};
  for (const AnchorOptions& options : known) {
    const Tensor anchors = ssd_anchors(input.size, options);
    for (const int first : {0, 1}) {
      const Tensor& offsets = input.outputs[first];
      const Tensor& scores = input.outputs[1 - first];
      const std::int64_t values = offsets.shape()[2];
      if (offsets.shape()[1] != anchors.shape()[0] || scores.shape()[1] != anchors.shape()[0]) continue;
      if (options.centres_only && values >= 4 && values % 2 == 0 && scores.shape()[2] == 1)
        return Findings{decode_ssd(offsets, scores, anchors)};
      if (!options.centres_only && values == 4 && scores.shape()[2] > 1) {
        return Findings{decode_ssd(
            offsets, scores, anchors,
            {.centre_variance = 0.1F, .size_variance = 0.2F, .log_sizes = true, .y_first = true, .background = true})};
      }
    }
  }
  return std::nullopt;
}

std::optional<Findings> read_yolo_v5(const HeadInput& input) {
  const Tensor table = yolo_table(input, 1, 3 * pyramid_cells(input.size), 6);
  return table ? std::optional(in_pixels(decode_yolo(table, {Yolo::v5}), input.size)) : std::nullopt;
}

std::optional<Findings> read_yolo_v8(const HeadInput& input) {
  constexpr int kJoints = 17;
  const Tensor table = yolo_table(input, 2, pyramid_cells(input.size), 5);
  if (!table) return std::nullopt;
  return in_pixels(decode_yolo(table, {.keypoints = table.shape()[1] == 5 + 3 * kJoints ? kJoints : 0}), input.size);
}

std::optional<Findings> read_yolox(const HeadInput& input) {
  const Tensor table = input.outputs.size() == 1 ? yolo_table(input, 1, pyramid_cells(input.size), 6) : Tensor();
  return table ? std::optional(Findings{decode_yolo(table, {Yolo::x, input.size})}) : std::nullopt;
}

std::optional<Findings> read_yunet(const HeadInput& input) {
  if (!are_tables(input.outputs, 12)) return std::nullopt;
  std::vector<Tensor> tables;  // the class, any object, the box and the keypoints
  for (const std::int64_t values : {1, 1, 4, 10}) {
    tables.push_back(joined_layers(input, tables.size() * 3));
    if (!tables.back() || tables.back().shape()[1] != values) return std::nullopt;
  }
  return Findings{decode_ssd(concat({tables[2], tables[3]}, 1), sqrt(tables[0] * tables[1]),
                             cell_anchors(input.size, 0), {.log_sizes = true, .logits = false})};
}

std::optional<Findings> read_nanodet(const HeadInput& input) {
  if (!are_tables(input.outputs, 6)) return std::nullopt;
  const Tensor scores = joined_layers(input, 0);
  const Tensor bins = joined_layers(input, 3);
  if (!scores || !bins || bins.shape()[1] % 4 != 0) return std::nullopt;
  // The distance to each edge, in cells, is the mean of a distribution.
  const Tensor shares = softmax(reshape(bins, {bins.shape()[0], 4, -1}));
  const Tensor distances = sum(shares * arange(0, static_cast<double>(shares.shape()[2])), 2);
  const Tensor anchors = cell_anchors(input.size, 0.5F);
  const Tensor outward = Tensor::constant({4}, {-1.0F, -1.0F, 1.0F, 1.0F}) * part(anchors, 2, 1);
  return Findings{with_best_class(tile(part(anchors, 0, 2), {1, 2}) + distances * outward, scores)};
}

std::optional<Findings> read_fastestdet(const HeadInput& input) {
  const Shape& shape = input.outputs[0].shape();
  const bool is_usual = input.outputs.size() == 1 && shape.rank() == 4 && shape[1] == 85;
  if (shape.rank() != 4 || shape[0] != 1 || shape[1] < 6 || shape[2] * 16 != input.size.height ||
      shape[3] * 16 != input.size.width || !(is_usual || input.is_named)) {
    return std::nullopt;
  }
  const Tensor table = transpose(reshape(input.outputs[0], {shape[1], -1}));
  const Tensor sides = cast(Tensor::constant({2}, {input.size.width, input.size.height}), DataType::float32);
  const Tensor offsets = concat({tanh(part(table, 1, 2)) * 16 - 8, sigmoid(part(table, 3, 2)) * sides}, 1);
  const Tensor scores = pow(part(table, 0, 1), 0.6) * pow(slice(table, {1, 5}), 0.4);
  const Tensor anchors = ssd_anchors(input.size, {.strides = {16}, .aspect_ratios = {}, .centres_only = true});
  return Findings{decode_ssd(offsets, scores, anchors, {.logits = false})};
}

std::optional<Findings> read_boxes(const HeadInput& input) {
  const std::vector<Tensor>& all = input.outputs;
  const Shape& first = all[0].shape();
  if (all.size() == 1 && (first.rank() == 2 || are_tables(all, 1)) && first[-1] == 6 &&
      (first[-2] != 1 || input.is_named)) {
    const Tensor rows = reshape(all[0], {first[-2], 6});
    const auto column = [&](int which) { return squeeze(part(rows, which, 1), 1); };
    return in_pixels({part(rows, 0, 4), column(4), cast(column(5), DataType::int32)}, input.size);
  }
  // TensorFlow Lite's post-processing: boxes with y first, classes, scores and a count.
  if (all.size() == 4 && are_tables({all[0]}, 1) && first[2] == 4 && all[1].shape() == Shape{1, first[1]} &&
      all[2].shape() == all[1].shape()) {
    const Tensor boxes = gather(squeeze(all[0], 0), Tensor::constant({4}, {1, 0, 3, 2}), 1);
    return in_pixels({boxes, squeeze(all[2], 0), cast(squeeze(all[1], 0), DataType::int32)}, input.size);
  }
  if (!are_tables(all, 2) || first[1] != all[1].shape()[1] || (first[2] != 4 && all[1].shape()[2] != 4))
    return std::nullopt;
  const Tensor boxes = squeeze(all[first[2] == 4 ? 0 : 1], 0);
  const Tensor scores = squeeze(all[first[2] == 4 ? 1 : 0], 0);
  // Two classes are the background and the one kind of object.
  return in_pixels(with_best_class(boxes, scores.shape()[1] == 2 ? part(scores, 1, 1) : scores), input.size);
}

}  // namespace gltensor::cli
