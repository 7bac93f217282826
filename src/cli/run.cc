#include <algorithm>
#include <iostream>

#include "cli/job.h"
#include "cli/labels.h"
#include "cli/npy.h"
#include "cli/photo.h"
#include "cli/photo_output.h"
#include "cli/runnable.h"
#include "core/files.h"
#include "core/format.h"
#include "gltensor/runtime/elementwise.h"

namespace gltensor::cli {
namespace {

void warn_of_unit_scale(const PictureOptions& photo) {
  const auto is_below_one = [](float value) { return value > 0 && value < 1; };
  if (photo.mean.empty() || !std::all_of(photo.mean.begin(), photo.mean.end(), is_below_one)) return;
  std::cerr << "gltensor: --mean and --std are for pixels from 0 to 255; multiply values for 0 to 1 by 255\n";
}

/// The outputs as the real values that they stand for.
std::vector<Tensor> scores_in(std::vector<Tensor> outputs, const std::vector<TensorInfo>& ports) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (const std::optional<Quantization>& steps = ports[i].quantization)
      outputs[i] = (cast(outputs[i], DataType::float32) - steps->zero_point) * steps->scale;
  }
  return outputs;
}

void save_images(const std::vector<Tensor>& outputs, const Inputs& inputs, const Job& job, const RunOptions& options,
                 Progress& progress) {
  std::vector<Shape> others;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Tensor pixels = output_pixels(outputs[i], inputs.photo_channels,
                                        inputs.photo_channels == 0 ? job.photo : inputs.photo, options.range);
    if (!pixels) {
      others.push_back(outputs[i].shape());
      continue;
    }
    const bool is_named = !options.image->empty();
    const std::filesystem::path path = is_named ? *options.image : options.folder / text("output_{}.png", i);
    const PlaneLayout layout{static_cast<int>(pixels.shape()[1]), static_cast<int>(pixels.shape()[0]),
                             static_cast<int>(pixels.shape()[2])};
    blame(path.string(),
          [&] { save_photo(pixels.eval({.max_bytes = job.engine.max_bytes}).read<std::uint8_t>(), layout, path); });
    progress.print(text("wrote {}, {}x{}\n", path.string(), layout.width, layout.height));
    if (is_named) return;
  }
  if (others.size() == outputs.size()) {
    fail(ErrorCode::shape_mismatch, "--save-image: no output is like an image; they are {}", join(others));
  }
}

}  // namespace

int run(const Job& job, const RunOptions& options) {
  // What can fail early does so before the long work.
  constexpr std::uint64_t kLargestLabelFile = 16 << 20;
  std::vector<std::string> labels;
  if (!options.labels.empty()) {
    labels = blame(options.labels.string(), [&] { return parse_labels(read_file(options.labels, kLargestLabelFile)); });
  }
  if (!options.range.empty() && options.range[0] == options.range[1])
    fail(ErrorCode::invalid_argument, "--range is empty");
  if (options.image && !options.image->empty())
    blame(options.image->string(), [&] { check_photo_path(*options.image); });
  warn_of_unit_scale(job.photo);
  GLContext context = open_context(job.engine);
  Progress progress;
  Runnable runnable(context, job);
  const std::vector<TensorInfo>& ports = runnable.outputs();
  const Inputs inputs = load_inputs(&context, runnable.inputs(), job);
  for (const std::filesystem::path& folder : {options.folder, options.image.value_or("").parent_path()}) {
    if (!folder.empty()) std::filesystem::create_directories(folder);
  }

  const std::vector<Tensor> outputs = runnable.run_watched(inputs.tensors, progress);
  context.finish();
  progress.show("saving");
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::filesystem::path path = options.folder / text("output_{}.npy", i);
    if (!options.folder.empty()) save_npy(outputs[i], path);
    progress.print(text("{}: {} {}{}\n", escaped(ports[i].name), outputs[i].type(), outputs[i].shape(),
                        options.folder.empty() ? "" : ", in " + path.string()));
  }
  if (!labels.empty()) {
    progress.print(
        blame(options.labels.string(), [&] { return top_classes(scores_in(outputs, ports), labels, options.top); }));
  }
  for (std::size_t i = 0; i < outputs.size() && labels.empty(); ++i) {
    const std::vector<std::string>& own = ports[i].labels;
    if (!own.empty() && has_scores_for(outputs[i].shape(), own))
      progress.print(top_classes({scores_in(outputs, ports)[i]}, own, options.top));
  }
  if (options.image) save_images(outputs, inputs, job, options, progress);
  return 0;
}

}  // namespace gltensor::cli
