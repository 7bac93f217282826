// Finds the text in a photo with PP-OCR's detector, and draws a box around each line.
#include <gltensor/gltensor.h>
#include <gltensor/onnx/model.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "cli/photo.h"
#include "core/files.h"
#include "core/format.h"
#include "text_boxes.h"

namespace text_finder {
namespace {

using namespace gltensor;

/// The size at which the detector sees a photo: its sides must be multiples of 32.
Size detector_size(Size photo) {
  const int longest = std::max(photo.width, photo.height);
  const double scale = std::clamp(longest, 640, 960) / static_cast<double>(longest);
  const auto side = [&](int pixels) { return std::max(static_cast<int>(std::lround(pixels * scale / 32)), 1) * 32; };
  return {side(photo.width), side(photo.height)};
}

/// From a frame's RGBA pixels to the probability that each of `size` pixels is text.
Plan plan_detector(GLContext& context, const Model& model, const Shape& frame_shape, Size size) {
  const Tensor frame = Tensor::input(context, frame_shape, DataType::uint8);
  const Tensor image = resize(from_pixels(frame), {size.height, size.width}, {.antialias = true});
  const Tensor input =
      normalize(reorder_channels(image, {2, 1, 0}), {0.485F, 0.456F, 0.406F}, {1 / 0.229F, 1 / 0.224F, 1 / 0.225F});
  return compile({frame}, model({input}), {.precision = Precision::fp16});
}

void run(const std::string& model_path, const std::string& photo_path, const std::string& out_path) {
  blame(out_path, [&] { cli::check_photo_path(out_path); });
  GLContext context({.parallel_compile = true});
  const GLContext::Scope scope(context);
  // On the GPU, as a camera's frame would be.
  const Tensor frame = blame(photo_path, [&] {
    return to_pixels(cli::decode_photo(context, read_file(photo_path, cli::kLargestInputFile))).eval();
  });
  const Size photo{static_cast<int>(frame.shape()[1]), static_cast<int>(frame.shape()[0])};
  const Size size = detector_size(photo);
  const std::vector<float> map =
      plan_detector(context, Model::load(model_path), frame.shape(), size).run({frame})[0].read<float>();
  const std::vector<TextBox> boxes = find_boxes(map, size, photo);
  std::vector<std::uint8_t> pixels = frame.read<std::uint8_t>();
  for (const TextBox& box : boxes) draw_box(box, pixels, photo);
  blame(out_path, [&] { cli::save_photo(pixels, {photo.width, photo.height, 4}, out_path); });
  std::cout << text("text boxes    {}, drawn in {}\n", boxes.size(), out_path);
}

}  // namespace
}  // namespace text_finder

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::cerr << "usage: gltensor_text DETECTOR.onnx PHOTO OUT.png\n";
    return 2;
  }
  text_finder::run(argv[1], argv[2], argv[3]);
} catch (const std::exception& error) {
  std::cerr << "text: " << error.what() << '\n';
  return 1;
}
