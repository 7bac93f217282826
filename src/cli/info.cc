#include "cli/commands.h"
#include "cli/report.h"
#include "cli/targets.h"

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
    if (port.decides_shapes) list.back()["decides_shapes"] = true;
  }
  return list;
}

Report describe_model(const std::filesystem::path& file) {
  const Model model = Model::load(file);
  const ModelInfo& info = model.info();
  return {{"producer", info.producer},
          {"opset", info.opset},
          {"weights", info.weights},
          {"operators", info.operators},
          {"inputs", describe_ports(model.inputs())},
          {"outputs", describe_ports(model.outputs())}};
}

}  // namespace

int info(const std::filesystem::path& model, bool as_json) {
  print_report(model.empty() ? describe_device(as_json) : describe_model(model), as_json);
  return 0;
}

}  // namespace gltensor::cli
