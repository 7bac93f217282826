// Raw frames from standard input to standard output. All else goes to standard error.
#include <unistd.h>

#include <cstdio>
#include <iostream>

#include "cli/job.h"
#include "cli/overlay.h"
#include "cli/photo.h"
#include "cli/retouch.h"
#include "core/format.h"
#include "core/timing.h"

namespace gltensor::cli {
namespace {

/// False at the end of the stream.
bool read_frame(std::vector<std::uint8_t>& frame, std::int64_t number) {
  const std::size_t count = std::fread(frame.data(), 1, frame.size(), stdin);
  if (std::ferror(stdin) != 0) fail(ErrorCode::bad_file, "standard input cannot be read");
  if (count != 0 && count != frame.size()) {
    fail(ErrorCode::bad_file,
         "frame {} ends after {} of its {} bytes; --frame and --pixel-format must be those of the stream", number,
         count, frame.size());
  }
  return count != 0;
}

void write_frame(const Picture& picture) {
  if (std::fwrite(picture.bytes.data(), 1, picture.bytes.size(), stdout) != picture.bytes.size() ||
      std::fflush(stdout) != 0)
    fail(ErrorCode::bad_file, "standard output cannot be written");
}

}  // namespace

int video(const Job& job, const VideoOptions& options, const ShowOptions& show) {
  if (isatty(STDIN_FILENO) != 0 || isatty(STDOUT_FILENO) != 0)
    fail(ErrorCode::invalid_argument,
         "video takes and gives raw frames, so neither standard input nor output may be a terminal");
  if (std::int64_t{options.width} * options.height > kMostPhotoPixels)
    fail(ErrorCode::limit_exceeded, "a frame is {}x{}; the limit is {} pixels", options.width, options.height,
         kMostPhotoPixels);
  const std::vector<std::string> labels = prepare_to_show(job, show);
  GLContext context = open_context(job.engine);
  const GLContext::Scope scope(context);
  Runnable runnable(context, job);
  const Tensor like_a_frame = full({1, 4, options.height, options.width}, 0);
  PhotoModel model(context, runnable, job, load_inputs_around(context, runnable.inputs(), job, like_a_frame), true);
  Overlay overlay(model, show, labels);
  std::optional<Retouch> retouch;

  const Shape shape{options.height, options.width, options.channels};
  std::vector<std::uint8_t> frame(shape.elements());
  std::int64_t count = 0;
  std::optional<Stopwatch> since_first;
  for (; read_frame(frame, count + 1); ++count) {
    const Tensor pixels = Tensor::from(context, shape, frame);
    if (retouch) {
      write_frame(retouch->apply(pixels));
      continue;
    }
    const std::vector<Tensor> outputs = model.run(pixels);
    if (count > 0) {
      write_frame(overlay.draw(pixels, outputs).picture);
      continue;
    }
    // The first frame's outputs show what kind of model this is.
    const auto head = model.read(outputs, show);
    const std::optional<std::size_t> picture = head ? head->second.picture : std::nullopt;
    if (picture) {
      retouch.emplace(model, show, *picture, outputs[*picture], size_of_pixels(pixels),
                      PhotoTraits{.has_alpha = options.channels == 4});
      std::cerr << retouch->notes();
    }
    const Picture first =
        retouch && picture ? retouch->apply(pixels, outputs[*picture]) : overlay.draw(pixels, outputs).picture;
    std::cerr << text("frames go out as {}x{} {}, with --head {}\n", first.layout.width, first.layout.height,
                      options.channels == 4 ? "rgba" : "rgb24", head ? head->first.name : "");
    write_frame(first);
    since_first.emplace();
  }
  if (!since_first) fail(ErrorCode::bad_file, "standard input has no frame");
  std::cerr << text("{} frame(s)", count);
  if (count > 1)
    std::cerr << text(", at {:.1f} a second after the first", static_cast<double>(count - 1) / since_first->seconds());
  std::cerr << '\n';
  return 0;
}

}  // namespace gltensor::cli
