#include "saved/plan_writer.h"

#include "runtime/access.h"
#include "runtime/plan_graph.h"
#include "runtime/tuning_cache.h"
#include "saved/format.h"
#include "saved/weight_packer.h"

namespace gltensor {

struct saved::PlanWriter::Impl {
  Target target;
  std::shared_ptr<gl::Device> device;
  compiler::PlanContents contents;
  WeightPacker packer{};
};

saved::PlanWriter::PlanWriter(gl::Device& device, const PlanOptions& options)
    : impl_(std::make_unique<Impl>(Impl{device.target(), device.shared_from_this(), {.options = options}})) {}

saved::PlanWriter::PlanWriter(const Capabilities& device, const PlanOptions& options)
    : impl_(std::make_unique<Impl>(Impl{{device}, nullptr, {.options = options}})) {
  runtime::check_limits("save_plan", device);
}

saved::PlanWriter::~PlanWriter() = default;

std::size_t saved::PlanWriter::add_segment(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
                                           bool in_fp32) {
  compiler::Tuning tuning{impl_->contents.options};
  if (in_fp32) tuning.options.precision = Precision::fp32;
  std::optional<gl::Current> current;
  if (impl_->device) {
    current.emplace(*impl_->device);
    tuning = impl_->device->service<runtime::TuningCache>().complete(tuning);
  }
  std::vector<compiler::Segment>& segments = impl_->contents.segments;
  impl_->packer.pack(segments.emplace_back(runtime::compile_segment(inputs, outputs, impl_->target, tuning)));
  return segments.size() - 1;
}

void saved::PlanWriter::save(const std::filesystem::path& file, std::vector<TensorInfo> inputs,
                             std::vector<TensorInfo> outputs, const std::map<std::size_t, graph::ValuesPtr>& settings,
                             std::optional<compiler::Script> script) {
  compiler::PlanContents& contents = impl_->contents;
  const Capabilities& device = impl_->target.capabilities;
  contents.inputs = std::move(inputs);
  contents.outputs = std::move(outputs);
  for (const auto& [input, values] : settings) contents.settings.push_back({input, values});
  contents.script = std::move(script);
  contents.target = device.renderer;
  blame(file.string(), [&] { write_plan(file, contents); });
}

namespace {

std::vector<TensorInfo> unnamed(const std::vector<Tensor>& tensors) {
  std::vector<TensorInfo> ports;
  ports.reserve(tensors.size());
  for (const Tensor& x : tensors) ports.push_back(runtime::fixed_to({}, x.shape(), x.type()));
  return ports;
}

void save_graph(saved::PlanWriter&& writer, const std::filesystem::path& file, const std::vector<Tensor>& inputs,
                const std::vector<Tensor>& outputs) {
  writer.add_segment(inputs, outputs);
  writer.save(file, unnamed(inputs), unnamed(outputs));
}

}  // namespace

void save_plan(const std::filesystem::path& file, const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
               GLContext& context, const PlanOptions& options) {
  save_graph({*runtime::Access::device(context), options}, file, inputs, outputs);
}

void save_plan(const std::filesystem::path& file, const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
               const Capabilities& device, const PlanOptions& options) {
  save_graph({device, options}, file, inputs, outputs);
}

}  // namespace gltensor
