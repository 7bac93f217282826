#include "cli/commands.h"
#include "cli/report.h"
#include "cli/runnable.h"
#include "cli/targets.h"
#include "gltensor/tflite/format.h"

namespace gltensor::cli {
namespace {

Report describe_device(bool with_extensions) {
  const Capabilities found = GLContext().capabilities();
  Report report = describe(found);
  report["devices"] = Report::array();
  for (const DeviceInfo& device : GLContext::devices()) {
    report["devices"].push_back({{"index", device.index}, {"name", device.name}, {"software", device.software}});
  }
  if (with_extensions) report["extensions"] = found.extensions;
  return report;
}

Report describe_ports(const std::vector<TensorInfo>& ports) {
  Report list = Report::array();
  for (const TensorInfo& port : ports) {
    Report shape = port.dimensions ? Report::array() : Report();
    for (const Dimension& axis : port.dimensions.value_or(std::vector<Dimension>())) {
      shape.push_back(axis.size ? Report(*axis.size) : axis.name.empty() ? Report() : Report(axis.name));
    }
    list.push_back({{"name", port.name}, {"type", to_string(port.type)}, {"shape", shape}});
    if (!port.declared_type.empty()) list.back()["declared_type"] = port.declared_type;
    if (port.decides_shapes) list.back()["decides_shapes"] = true;
    if (port.quantization)
      list.back().update({{"scale", port.quantization->scale}, {"zero_point", port.quantization->zero_point}});
    if (!port.mean.empty()) list.back().update({{"mean", port.mean}, {"std", port.deviation}});
    if (!port.labels.empty()) list.back()["labels"] = port.labels.size();
  }
  return list;
}

Report describe_saved_plan(const std::filesystem::path& file) {
  const SavedPlanInfo plan = saved_plan_info(file);
  return {{"format", "gltplan"},
          {"target", plan.target},
          {"precision", plan.options.precision == Precision::fp16 ? "fp16" : "fp32"},
          {"inputs", describe_ports(plan.inputs)},
          {"outputs", describe_ports(plan.outputs)}};
}

Report describe_model(const Job& job) {
  if (is_saved_plan(job.model)) return describe_saved_plan(job.model);
  if (job.engine.member.empty()) {
    if (const std::vector<std::string> members = bundled_models(job.model); members.size() > 1)
      return {{"members", members}};
  }
  const Model model = Model::load(job.model, job.engine.model_options());
  const ModelInfo& info = model.info();
  const bool is_onnx = info.format == ModelFormat::onnx;
  Report report{{"format", is_onnx ? "onnx" : "tflite"},
                {"producer", info.producer},
                {"opset", info.opset},
                {"weights", info.weights},
                {"operators", info.operators},
                {"inputs", describe_ports(model.inputs())},
                {"outputs", describe_ports(model.outputs())}};
  if (!is_onnx) report.erase("opset");
  return report;
}

}  // namespace

int info(const Job& job, bool as_json) {
  print_report(job.model.empty() ? describe_device(as_json) : describe_model(job), as_json);
  return 0;
}

}  // namespace gltensor::cli
