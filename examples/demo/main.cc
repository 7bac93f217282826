// Blurs the background of a photo, with MediaPipe's selfie segmentation.
#include <algorithm>
#include <iostream>

#include "blur.h"
#include "cli/photo.h"
#include "core/files.h"
#include "core/format.h"
#include "core/timing.h"

namespace demo {
namespace {

using namespace gltensor;

/// From a frame's RGBA pixels to those of the result, and the share of them that shows a person.
Plan plan_blur(GLContext& context, const Model& model, const Shape& frame_shape) {
  const Tensor frame = Tensor::input(context, frame_shape, DataType::uint8);
  const Blurred blurred = blur_background(from_pixels(frame), model);
  return compile({frame}, {to_pixels(blurred.image), mean(blurred.person)}, {.precision = Precision::fp16});
}

/// Of the calls that fit in two seconds, and at least three.
template <class Work>
double median_seconds(const Work& work) {
  std::vector<double> times;
  for (const Stopwatch all; times.size() < 3 || all.seconds() < 2;) {
    const Stopwatch one;
    work();
    times.push_back(one.seconds());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

void run(const std::string& model_path, const std::string& photo_path, const std::string& out_path,
         const std::string& cache_folder) {
  blame(out_path, [&] { cli::check_photo_path(out_path); });
  GLContext context({.cache_folder = cache_folder, .parallel_compile = true});
  const GLContext::Scope scope(context);
  // On the GPU, as a camera's frame would be.
  const Tensor frame = blame(photo_path, [&] {
    return to_pixels(cli::decode_photo(context, read_file(photo_path, cli::kLargestInputFile))).eval();
  });
  const Size photo{static_cast<int>(frame.shape()[1]), static_cast<int>(frame.shape()[0])};
  std::cout << text("renderer      {}\nphoto         {}x{}\n", context.capabilities().renderer, photo.width,
                    photo.height)
            << std::flush;

  const Stopwatch start;
  Plan plan = plan_blur(context, Model::load(model_path), frame.shape());
  std::vector<Tensor> results;
  const auto blur = [&] {
    results = plan.run({frame});
    context.finish();
  };
  blur();
  std::cout << text("first result  {:.1f} s, with loading and compiling\n", start.seconds()) << std::flush;
  std::cout << text("a frame       {:.1f} ms, in {} passes and {:.1f} MB of GPU memory\n", median_seconds(blur) * 1000,
                    plan.passes().size(), static_cast<double>(plan.gpu_bytes()) / 1e6);

  const std::vector<std::uint8_t> pixels = results[0].read<std::uint8_t>();
  blame(out_path, [&] { cli::save_photo(pixels, {photo.width, photo.height, 4}, out_path); });
  std::cout << text("person        {:.0f}% of the photo; the rest is blurred in {}\n",
                    results[1].read<float>()[0] * 100, out_path);
}

}  // namespace
}  // namespace demo

int main(int argc, char** argv) try {
  if (argc != 4 && argc != 5) {
    std::cerr << "usage: gltensor_demo SEGMENTATION_MODEL PHOTO OUT.png [CACHE_FOLDER]\n";
    return 2;
  }
  demo::run(argv[1], argv[2], argv[3], argc == 5 ? argv[4] : "");
} catch (const std::exception& error) {
  std::cerr << "demo: " << error.what() << '\n';
  return 1;
}
