// MediaPipe's face detector feeds its landmark model on the GPU. One small readback a frame tells the host what it
// found.
#include <gltensor/gltensor.h>
#include <gltensor/model/model.h>
#include <gltensor/vision/vision.h>

#include <iostream>

#include "stand_ins.h"

namespace {

using namespace gltensor;

constexpr Size kFrame{1280, 720};
constexpr int kMostFaces = 2;

/// Each face has six keypoints, of which the first two are its eyes.
Detections find_faces(const Model& detector, const Tensor& frame) {
  constexpr Size kInput{128, 128};
  const Letterbox boxed = letterbox(frame, kInput, {.antialias = true});
  const std::vector<Tensor> outputs = detector({transpose(boxed.image * 2 - 1, {0, 2, 3, 1})});
  const Tensor anchors = ssd_anchors(kInput, {.strides = {8, 16, 16, 16}, .centres_only = true});
  const Detections faces =
      suppress(decode_ssd(outputs[0], outputs[1], anchors), {.count = kMostFaces, .max_overlap = 0.3F});
  return transform_detections(faces, boxed.matrix());
}

/// The same faces, each with 468 points in place of its six.
Detections with_landmarks(const Model& landmarker, const Tensor& frame, Detections faces) {
  constexpr Size kCrop{192, 192};
  const Tensor matrices = crop_matrices(square_boxes(faces.boxes, 1.5F), kCrop, angles_between(faces.keypoints, 0, 1));
  const Tensor crops = warp_perspective(frame, matrices, kCrop, {.border = Border::edge, .antialias = true});
  std::vector<Tensor> points;
  std::vector<Tensor> presence;
  for (int face = 0; face < kMostFaces; ++face) {  // this model's batch is fixed at 1
    const std::vector<Tensor> outputs = landmarker({transpose(slice(crops, {0, face, face + 1}), {0, 2, 3, 1})});
    points.push_back(slice(reshape(outputs[0], {1, -1, 3}), {.axis = 2, .stop = 2}));
    presence.push_back(reshape(outputs[1], 1));
  }
  faces.keypoints = transform_points(concat(points), matrices);
  faces.labels = where(concat(presence) > 0, faces.labels, -1);
  return faces;
}

void run(const std::string& detector_file, const std::string& landmarker_file, const std::string& photo_file,
         const std::string& out_file, int frames) {
  example::Camera camera(photo_file, kFrame);
  const example::Surface camera_surface(kFrame, 4);
  const example::Surface screen_surface(kFrame, 4);

  GLContext context = GLContext::adopt_current();
  const auto wrap = [&](const example::Surface& surface) {
    return GLPlainTexture::wrap(context, surface.texture(), GLTexture::UI8, kFrame.width, kFrame.height);
  };
  const GLPlainTexture input = wrap(camera_surface);
  GLPlainTexture screen = wrap(screen_surface);

  const Tensor pixels = Tensor::input(context, {kFrame.height, kFrame.width, 4}, DataType::uint8);
  const Tensor frame = from_pixels(pixels);
  const Detections faces =
      with_landmarks(Model::load(landmarker_file), frame, find_faces(Model::load(detector_file), frame));
  Plan plan = compile({pixels}, {to_pixels(draw_detections(frame, faces, {.thickness = 1.5F})), to_table(faces)},
                      {.precision = Precision::fp16});

  std::vector<DetectedObject> found;
  const auto deliver = [&] { camera_surface.upload(camera.next().rgba); };
  example::run_frames(context, frames, deliver, [&] {
    const Tensor table = plan.run({Tensor::from_texture(input)}, {screen})[1];
    found = objects_in(table.read<float>(), table.shape());
  });

  std::cout << found.size() << " face(s)\n";
  for (const DetectedObject& face : found) {
    const Keypoint& nose = face.keypoints[1];
    std::cout << "a nose at " << static_cast<int>(nose.x) << ", " << static_cast<int>(nose.y) << '\n';
  }
  screen_surface.save(out_file);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5 && argc != 6)
    throw std::runtime_error("usage: face_landmarks face-detector.tflite face-landmarks.tflite PHOTO OUT.png [FRAMES]");
  const std::shared_ptr<void> gl = example::open_headless_gl();
  run(argv[1], argv[2], argv[3], argv[4], argc == 6 ? std::stoi(argv[5]) : 10);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
