#include "cli/overlay.h"

#include <stb_easy_font.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/photo_output.h"
#include "cli/values.h"
#include "core/format.h"
#include "core/picture_ports.h"
#include "gltensor/vision/vision.h"

namespace gltensor::cli {
namespace {

/// Lines and letters grow with the picture.
int pen_width(Size size) { return std::max((std::max(size.width, size.height) + 200) / 400, 1); }

/// Black letters on a plate, at the top left of `box`.
void write_caption(Picture& picture, std::string words, const Box& box, const std::vector<std::uint8_t>& color) {
  constexpr int kLineHeight = 11;
  constexpr std::size_t kLongest = 40;
  constexpr std::size_t kMostStrokesInLetter = 16;
  const PlaneLayout& layout = picture.layout;
  words.resize(std::min(words.size(), kLongest));
  std::replace_if(
      words.begin(), words.end(), [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  const int scale = pen_width({layout.width, layout.height});
  const int width = stb_easy_font_width(words.data()) + 3;
  const auto within = [](float position, int last) {
    return static_cast<int>(std::fmax(std::fmin(position, last), 0));
  };
  const int left = within(box.left, layout.width - width * scale);
  const int top = within(box.top - static_cast<float>(kLineHeight * scale), layout.height - kLineHeight * scale);
  const auto fill = [&](const std::array<int, 4>& edges, const std::array<std::uint8_t, 4>& ink) {
    for (int y = top + edges[1] * scale; y < std::min(top + edges[3] * scale, layout.height); ++y) {
      for (int x = left + edges[0] * scale; x < std::min(left + edges[2] * scale, layout.width); ++x)
        std::copy_n(ink.begin(), layout.channels,
                    &picture.bytes[(std::int64_t{y} * layout.width + x) * layout.channels]);
    }
  };
  fill({0, 0, width, kLineHeight}, {color[0], color[1], color[2], UINT8_MAX});
  std::vector<std::array<std::array<float, 4>, 4>> strokes(kLongest * kMostStrokesInLetter);
  strokes.resize(stb_easy_font_print(2, 1, words.data(), nullptr, strokes.data(),
                                     static_cast<int>(strokes.size() * sizeof strokes[0])));
  for (const auto& corners : strokes) {
    const auto at = [&](int corner, int axis) { return static_cast<int>(corners[corner][axis]); };
    fill({at(0, 0), at(0, 1), at(2, 0), at(2, 1)}, {0, 0, 0, UINT8_MAX});
  }
}

}  // namespace

Overlay::Overlay(const PhotoModel& model, const ShowOptions& options, std::vector<std::string> labels)
    : model_(model), options_(options), labels_(std::move(labels)), stage_(model.new_stage(false)) {
  for (const TensorInfo& output : model.outputs()) {
    if (labels_.empty()) labels_ = output.labels;
  }
}

std::vector<Tensor> Overlay::record(const Tensor& pixels, const std::vector<Tensor>& outputs) const {
  const auto head = model_.read(outputs, options_);
  if (!head) {
    fail(ErrorCode::shape_mismatch,
         "the outputs {} are not known as boxes, points or a mask; say what they are with --head",
         join(shapes_of(outputs)));
  }
  const Findings& found = head->second;
  const Size size = size_of_pixels(pixels);
  const Size input = model_.input_size();
  const Fit fit = model_.job().photo.fit;
  const Tensor image = from_pixels(pixels, static_cast<int>(pixels.shape()[2]));
  const Letterbox placed{full({1, 1, input.height, input.width}, 0), size,
                         placement_of(size.width, size.height, input.width, input.height, fit)};
  const DrawOptions pen{.thickness = static_cast<float>(pen_width(size))};
  const Tensor first_color = label_colors(Tensor::constant({}, {0}));
  if (found.candidates) {
    const Detections objects = transform_detections(
        suppress(*found.candidates, {.count = options_.max_count, .min_score = options_.min_score}), placed.matrix());
    return {levels_of(draw_detections(image, objects, {.thickness = pen.thickness * 2})), to_table(objects)};
  }
  if (found.points)
    return {levels_of(draw_points(image, transform_points(found.points, placed.matrix()), first_color, pen))};

  // A model that saw only the middle has no say in the rest.
  const auto is_seen = [](int length, int start, int scaled, int side) {
    const Tensor position = (arange(0, length) + 0.5) * scaled / length + start;
    return cast((position >= 0) & (position <= side), DataType::float32);
  };
  const Rect& content = placed.content;
  const Tensor seen = unsqueeze(is_seen(size.height, content.y, content.height, input.height), 1) *
                      is_seen(size.width, content.x, content.width, input.width);
  if (found.mask) return {levels_of(draw_mask(image, placed.mask_to_source(found.mask) * seen, first_color))};
  const Tensor is_object = cast(unsqueeze(found.classes > 0, 1), DataType::float32);
  const Tensor colors = transpose(label_colors(found.classes - 1), {0, 3, 1, 2});
  return {levels_of(draw_mask(image, placed.mask_to_source(is_object) * seen, placed.mask_to_source(colors)))};
}

Overlay::Drawn Overlay::draw(const Tensor& pixels, const std::vector<Tensor>& outputs) {
  std::vector<Tensor> inputs = outputs;
  inputs.push_back(pixels);
  const std::vector<Tensor> results = stage_.run(inputs, [&](const std::vector<Tensor>& in) {
    return record(in.back(), {in.begin(), in.end() - 1});
  });
  Drawn drawn{Picture::of(results[0]), ""};
  if (results.size() == 1) return drawn;
  const std::vector<DetectedObject> objects = objects_in(results[1].read<float>(), results[1].shape());
  // The best last, so that its caption lies on top.
  for (auto next = objects.rbegin(); next != objects.rend(); ++next) {
    const DetectedObject& object = *next;
    const std::string name =
        object.label < std::ssize(labels_) ? labels_[object.label] : text("class {}", object.label);
    const Box& box = object.box;
    const Tensor color = cast(round(label_colors(Tensor::constant({}, {object.label})) * 255), DataType::uint8);
    write_caption(drawn.picture, text("{} {:.0f}%", name, object.score * 100), box, color.read<std::uint8_t>());
    drawn.report.insert(0, text("{:6.1f}%  {}, from ({:.0f}, {:.0f}) to ({:.0f}, {:.0f})\n", object.score * 100,
                                escaped(name), box.left, box.top, box.right, box.bottom));
  }
  if (objects.empty()) drawn.report = text("nothing has a score of {} or more\n", options_.min_score);
  if (std::ssize(objects) == options_.max_count) drawn.report += "there may be more; --max-count raises the limit\n";
  return drawn;
}

}  // namespace gltensor::cli
