// An SSD's boxes are decoded, suppressed and drawn on the GPU. One small readback a frame lists them for the host.
#include <gltensor/gltensor.h>
#include <gltensor/model/model.h>
#include <gltensor/vision/vision.h>

#include <fstream>
#include <iostream>

#include "stand_ins.h"

namespace {

using namespace gltensor;

constexpr Size kFrame{960, 640};

/// For an SSD MobileNet from TensorFlow's object detection kit.
Detections find_objects(const Model& model, const Tensor& frame) {
  constexpr Size kInput{300, 300};
  const Letterbox boxed = letterbox(frame, kInput, {.antialias = true});
  const std::vector<Tensor> outputs = model({transpose(boxed.image, {0, 2, 3, 1})});
  const Tensor anchors = ssd_anchors(kInput, {.strides = {16, 32, 64, 128, 256, 512},
                                              .aspect_ratios = {1, 2, 0.5F, 3, 1.0F / 3},
                                              .three_in_first_layer = true});
  const Detections candidates = decode_ssd(
      outputs[0], outputs[1], anchors,
      {.centre_variance = 0.1F, .size_variance = 0.2F, .log_sizes = true, .y_first = true, .background = true});
  return transform_detections(suppress(candidates, {.count = 8, .min_score = 0.4F}), boxed.matrix());
}

std::vector<std::string> lines_of(const std::string& file) {
  std::ifstream stream(file);
  if (!stream) throw std::runtime_error(file + " cannot be opened");
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

void run(const std::string& model_file, const std::string& label_file, const std::string& photo_file,
         const std::string& out_file, int frames) {
  const std::vector<std::string> labels = lines_of(label_file);
  example::Camera camera(photo_file, kFrame);
  const example::Surface camera_surface(kFrame, 4);
  const example::Surface screen_surface(kFrame, 4);

  GLContext context = GLContext::adopt_current();
  const GLPlainTexture input =
      GLPlainTexture::wrap(context, camera_surface.texture(), GLTexture::UI8, kFrame.width, kFrame.height);
  GLPlainTexture screen =
      GLPlainTexture::wrap(context, screen_surface.texture(), GLTexture::UI8, kFrame.width, kFrame.height);

  const Tensor pixels = Tensor::input(context, {kFrame.height, kFrame.width, 4}, DataType::uint8);
  const Tensor frame = from_pixels(pixels);
  const Detections objects = find_objects(Model::load(model_file), frame);
  const Tensor picture = to_pixels(draw_detections(frame, objects, {.thickness = 4}));
  Plan plan = compile({pixels}, {picture, to_table(objects)}, {.precision = Precision::fp16});

  std::vector<DetectedObject> found;
  const auto deliver = [&] { camera_surface.upload(camera.next().rgba); };
  example::run_frames(context, frames, deliver, [&] {
    const Tensor table = plan.run({Tensor::from_texture(input)}, {screen})[1];
    found = objects_in(table.read<float>(), table.shape());
  });

  for (const DetectedObject& object : found) {
    const Box& box = object.box;
    std::cout << labels.at(object.label) << ", " << static_cast<int>(object.score * 100) << "%, around "
              << static_cast<int>(box.left + box.right) / 2 << ", " << static_cast<int>(box.top + box.bottom) / 2
              << '\n';
  }
  screen_surface.save(out_file);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5 && argc != 6)
    throw std::runtime_error("usage: detect_objects objects.tflite objects.txt PHOTO OUT.png [FRAMES]");
  const std::shared_ptr<void> gl = example::open_headless_gl();
  run(argv[1], argv[2], argv[3], argv[4], argc == 6 ? std::stoi(argv[5]) : 10);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
