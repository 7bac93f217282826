// Background blur at 720p, from a camera's NV12 planes to the application's texture, with no readback.
#include "background_blur.h"

#include <iostream>

#include "stand_ins.h"

namespace {

using namespace example;

void run(const std::string& model_file, const std::string& photo_file, const std::string& out_file, int frames) {
  constexpr Size kSize{1280, 720};
  Camera camera(photo_file, kSize);
  const Surface luma(kSize, 1);
  const Surface chroma({kSize.width / 2, kSize.height / 2}, 2);
  const Surface screen(kSize, 4);

  GLContext context = GLContext::adopt_current();
  BackgroundBlur effect(context, Model::load(model_file), kSize, luma.texture(), chroma.texture(), screen.texture());
  const auto deliver = [&] {
    const Camera::Frame& frame = camera.next();
    luma.upload(frame.luma);
    chroma.upload(frame.chroma);
  };
  run_frames(context, frames, deliver, [&] { effect.run(); });

  std::cout << "the person fills " << static_cast<int>(mean(effect.mask()).read<float>()[0] * 100)
            << "% of the frame\n";
  screen.save(out_file);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4 && argc != 5) throw std::runtime_error("usage: background_blur selfie.tflite PHOTO OUT.png [FRAMES]");
  const std::shared_ptr<void> gl = example::open_headless_gl();
  run(argv[1], argv[2], argv[3], argc == 5 ? std::stoi(argv[4]) : 10);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
