#include <map>

#include "cli/commands.h"
#include "cli/report.h"
#include "onnx/loading.h"

namespace gltensor::cli {
namespace {

Report describe_device(bool with_extensions) {
  const Capabilities found = GLContext().capabilities();
  Report report{{"renderer", found.renderer},
                {"vendor", found.vendor},
                {"version", found.version},
                {"profile", found.profile == Profile::minimal ? "minimal" : "native"},
                {"max_texture_size", found.max_texture_size},
                {"max_array_layers", found.max_array_layers},
                {"max_inputs", found.max_inputs},
                {"max_outputs", found.max_outputs},
                {"max_uniform_blocks", found.max_uniform_blocks},
                {"max_uniform_block_size", found.max_uniform_block_size},
                {"half_targets", found.half_targets},
                {"float_targets", found.float_targets},
                {"float_filtering", found.float_filtering},
                {"border_clamp", found.border_clamp},
                {"gpu_timers", found.gpu_timers},
                {"program_binaries", found.program_binaries},
                {"egl_images", found.egl_images},
                {"external_textures", found.external_textures},
                {"devices", Report::array()}};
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
  const onnx::Program program = onnx::load_program(file);
  std::map<std::string, int> operators;
  for (const onnx::Step& step : program.steps) ++operators[std::string(step.op->name)];
  return {{"producer", program.producer},
          {"opset", program.opset},
          {"weights", program.weight_count},
          {"operators", operators},
          {"inputs", describe_ports(program.inputs)},
          {"outputs", describe_ports(program.outputs)}};
}

}  // namespace

int info(const std::filesystem::path& model, bool as_json) {
  print_report(model.empty() ? describe_device(as_json) : describe_model(model), as_json);
  return 0;
}

}  // namespace gltensor::cli
