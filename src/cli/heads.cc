#include "cli/heads.h"

#include <algorithm>
#include <array>

#include "cli/photo_output.h"
#include "cli/values.h"
#include "core/format.h"
#include "core/picture_ports.h"
#include "gltensor/runtime/elementwise.h"
#include "gltensor/runtime/reductions.h"

namespace gltensor::cli {
namespace {

/// Whether an output's rows and columns could be those of the input, at some scale.
bool has_proportions_of(Size size, std::int64_t rows, std::int64_t columns) {
  constexpr double kSlack = 1.5;
  const double ratio = static_cast<double>(rows) * size.width / (static_cast<double>(columns) * size.height);
  return std::min(rows, columns) >= kThinnestImage && ratio < kSlack && ratio > 1 / kSlack;
}

/// The first output that has values for each place of the input, as [1, C, H, W]. It is no tensor if there is none.
Tensor first_map(const HeadInput& input) {
  for (Tensor x : input.outputs) {
    if (x.shape().rank() < 2 || x.shape().rank() > 4 || x.shape().elements() == 0) continue;
    while (x.shape().rank() < 4) x = unsqueeze(x, 0);
    const Shape shape = x.shape();
    const bool may_be_first = has_proportions_of(input.size, shape[2], shape[3]);
    const bool may_be_last = has_proportions_of(input.size, shape[1], shape[2]);
    if (shape[0] != 1 || (!may_be_first && !may_be_last)) continue;
    // Where both fit, the sides are the pair that is nearer to the input's proportions.
    const auto misfit = [&](int row) {
      return std::abs(shape[row] * input.size.width - shape[row + 1] * input.size.height);
    };
    return may_be_first && (!may_be_last || misfit(2) <= misfit(1)) ? x : transpose(x, {0, 3, 1, 2});
  }
  return {};
}

std::optional<Findings> read_picture(const HeadInput& input) {
  for (std::size_t i = 0; i < input.outputs.size(); ++i) {
    const Shape& shape = input.outputs[i].shape();
    const std::optional<ImageAxes> axes = image_axes(shape);
    if (!axes || !is_like_an_image(shape)) continue;
    const std::int64_t channels = axes->channel < 0 ? 1 : shape[axes->channel];
    if (input.is_named || ((channels == input.channels || channels == 3) &&
                           has_proportions_of(input.size, shape[axes->row], shape[axes->column]))) {
      return Findings{.picture = i};
    }
  }
  return std::nullopt;
}

std::optional<Findings> read_landmarks(const HeadInput& input) {
  const std::vector<Tensor>& all = input.outputs;
  // MoveNet's are y, x and a score.
  if (const Shape& shape = all[0].shape(); all.size() == 1 && shape == Shape{1, 1, 17, 3}) {
    const Tensor points = gather(squeeze(all[0], 0), Tensor::constant({3}, {1, 0, 2}), 2);
    return Findings{.points = points * pad(pixels_per_unit(points, input.size), 0, 1, {.value = 1})};
  }
  // MediaPipe's face, hand and body, each with so many values for a point.
  constexpr std::array<std::array<std::int64_t, 2>, 4> kKnown{{{468, 3}, {478, 3}, {21, 3}, {39, 5}}};
  const auto positions_in = [&](const Tensor& output, std::int64_t values) {
    const Tensor points = slice(reshape(output, {1, -1, values}), {.axis = 2, .stop = 2});
    return Findings{.points = points * pixels_per_unit(points, input.size)};
  };
  for (const Tensor& output : all) {
    for (const auto& [count, values] : kKnown) {
      if (all.size() > 1 && output.shape().elements() == count * values) return positions_in(output, values);
    }
  }
  const Shape& shape = all[0].shape();
  if (!input.is_named || shape.elements() == 0 || shape.rank() == 0) return std::nullopt;
  const std::int64_t values = shape[-1] == 3 ? 3 : 2;
  return shape.elements() % values == 0 ? std::optional(positions_in(all[0], values)) : std::nullopt;
}

std::optional<Findings> read_heat_maps(const HeadInput& input) {
  // The joints of MPII, COCO and COCO-WholeBody, and the usual sets of a face's landmarks.
  constexpr std::array<std::int64_t, 5> kKnown{16, 17, 133, 68, 98};
  const Tensor maps = first_map(input);
  if (!maps || (!input.is_named && std::count(kKnown.begin(), kKnown.end(), maps.shape()[1]) == 0)) return std::nullopt;
  return Findings{.points = decode_heat_maps(maps, input.size)};
}

std::optional<Findings> read_mask(const HeadInput& input) {
  const Tensor map = first_map(input);
  if (!map || (map.shape()[1] != 1 && !input.is_named)) return std::nullopt;
  const Tensor last = slice(map, {1, -1});
  return Findings{.mask = input.range.empty() ? last : (last - input.range[0]) / (input.range[1] - input.range[0])};
}

std::optional<Findings> read_classes(const HeadInput& input) {
  const Tensor map = first_map(input);
  if (!map) return std::nullopt;
  return Findings{.classes = map.shape()[1] == 1 ? cast(squeeze(map, 1), DataType::int32) : argmax(map, 1)};
}

}  // namespace

Tensor pixels_per_unit(const Tensor& positions, Size size) {
  const Tensor sides = cast(Tensor::constant({2}, {size.width, size.height}), DataType::float32);
  return where(max(positions) <= 2, sides, 1);
}

const std::vector<Head>& heads() {
  static const std::vector<Head> all{{"ssd", read_ssd},
                                     {"yolov5", read_yolo_v5},
                                     {"yolov8", read_yolo_v8},
                                     {"yolox", read_yolox},
                                     {"yunet", read_yunet},
                                     {"nanodet", read_nanodet},
                                     {"fastestdet", read_fastestdet},
                                     {"boxes", read_boxes},
                                     {"landmarks", read_landmarks},
                                     {"picture", read_picture},
                                     {"heat-maps", read_heat_maps},
                                     {"mask", read_mask},
                                     {"classes", read_classes}};
  return all;
}

std::optional<std::pair<Head, Findings>> read_head(HeadInput input, const std::string& name) {
  input.is_named = !name.empty();
  for (const Head& head : heads()) {
    if (input.outputs.empty() || (input.is_named && head.name != name)) continue;
    if (std::optional<Findings> findings = head.read(input)) return std::pair(head, *std::move(findings));
  }
  if (!input.is_named) return std::nullopt;
  fail(ErrorCode::shape_mismatch, "--head {} does not fit the outputs {}, for an input of {}x{}", name,
       join(shapes_of(input.outputs)), input.size.width, input.size.height);
}

}  // namespace gltensor::cli
