#include "cli/job.h"
#include "cli/labels.h"
#include "cli/npy.h"
#include "cli/photo.h"
#include "cli/photo_results.h"
#include "cli/values.h"
#include "core/format.h"

namespace gltensor::cli {
namespace {

void print_classes(const std::vector<Tensor>& outputs, const std::vector<TensorInfo>& ports,
                   const std::vector<std::string>& labels, const RunOptions& options, const ShowOptions& show,
                   Progress& progress) {
  const std::vector<Tensor> scores = real_values(outputs, ports);
  if (!labels.empty())
    return progress.print(blame(show.labels.string(), [&] { return top_classes(scores, labels, options.top); }));
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::vector<std::string>& own = ports[i].labels;
    if (!own.empty() && has_scores_for(outputs[i].shape(), own))
      progress.print(top_classes({scores[i]}, own, options.top));
  }
}

}  // namespace

int run(const Job& job, const RunOptions& options, const ShowOptions& show) {
  // What can fail early does so before the long work.
  const std::vector<std::string> labels = prepare_to_show(job, show);
  for (const std::filesystem::path& picture : {options.image.value_or(""), options.drawing}) {
    if (!picture.empty()) blame(picture.string(), [&] { check_photo_path(picture); });
  }
  GLContext context = open_context(job.engine);
  Progress progress;
  Runnable runnable(context, job);
  const std::vector<TensorInfo>& ports = runnable.outputs();
  const Inputs inputs = load_inputs(&context, runnable.inputs(), job);
  for (const std::filesystem::path& folder :
       {options.folder, options.image.value_or("").parent_path(), options.drawing.parent_path()}) {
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
  if (!options.image && options.drawing.empty()) {
    print_classes(outputs, ports, labels, options, show, progress);
    return 0;
  }
  PhotoResults results(context, runnable, job, inputs, outputs, show, progress);
  if (!results.has_boxes()) print_classes(outputs, ports, labels, options, show, progress);
  if (options.image) results.save(*options.image, options.folder, labels);
  if (!options.drawing.empty()) results.draw(options.drawing, labels);
  return 0;
}

}  // namespace gltensor::cli
