#include "cli/job.h"
#include "cli/report.h"
#include "core/format.h"

namespace gltensor::cli {

int tune(const Job& job, double seconds, bool as_json) {
  GLContext context = open_context(job.engine);
  TuningReport found;
  {
    Progress progress;
    LoadedJob loaded(context, job, Missing::make_up);
    progress.show(text("tuning, with a budget of {} s", seconds));
    found = loaded.model.tune(context, on_host(loaded.inputs.tensors), std::chrono::duration<double>(seconds));
  }
  Report report{{"renderer", context.capabilities().renderer},
                {"untuned_ms", found.untuned_seconds * 1000},
                {"tuned_ms", found.tuned_seconds * 1000},
                {"variants_tried", found.variants_tried},
                {"variants_left", found.variants_left},
                {"rejected", found.rejected},
                {"layers", Report::array()}};
  for (const TunedLayer& layer : found.layers) {
    report["layers"].push_back({{"untuned_ms", layer.untuned_seconds * 1000},
                                {"tuned_ms", layer.tuned_seconds * 1000},
                                {"variant", layer.variant},
                                {"layer", layer.layer}});
  }
  print_report(report, as_json);
  return 0;
}

}  // namespace gltensor::cli
