#include <gltensor/model/model.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <list>

#include "arrays.h"

namespace gltensor::python {
namespace {

struct Picture {
  std::shared_ptr<Texture> texture;
  PictureOptions options;
};

/// A model or a saved plan. The package uses each with one context, whose turns therefore guard it.
struct Network {
  std::optional<Model> model{};
  std::optional<Plan> plan{};

  [[nodiscard]] const std::vector<TensorInfo>& inputs() const { return model ? model->inputs() : plan->inputs(); }
  [[nodiscard]] const std::vector<TensorInfo>& outputs() const { return model ? model->outputs() : plan->outputs(); }
};

using Source = std::variant<nb::bytes, std::filesystem::path>;
using Input = std::variant<InputArray, const Picture*>;

std::span<const std::byte> bytes_in(const Source& source) {
  const auto* bytes = std::get_if<nb::bytes>(&source);
  return as_bytes(bytes ? std::span(bytes->c_str(), bytes->size()) : std::span<const char>());
}

std::shared_ptr<Network> load_model(const Source& source, bool stores_halves, bool multiplies_halves,
                                    std::size_t max_bytes, const std::filesystem::path& precision_file,
                                    const std::filesystem::path& data_folder, const std::string& member) {
  const ModelOptions options{.precision = stores_halves ? Precision::fp16 : Precision::fp32,
                             .data_folder = data_folder,
                             .precision_file = precision_file,
                             .arithmetic = multiplies_halves ? Precision::fp16 : Precision::fp32,
                             .max_bytes = max_bytes,
                             .member = member};
  const std::span bytes = bytes_in(source);
  const auto* file = std::get_if<std::filesystem::path>(&source);
  const WithoutGil released;
  return make_guarded<Network>(file ? Model::load(*file, options) : Model::from_memory(bytes, options));
}

std::shared_ptr<Network> load_plan(Context& context, const Source& source) {
  const std::span bytes = bytes_in(source);
  const auto* file = std::get_if<std::filesystem::path>(&source);
  return context.call([&](GLContext& gl) {
    return make_guarded<Network>(std::nullopt, file ? Plan::load(gl, *file) : Plan::from_memory(gl, bytes));
  });
}

/// A run's inputs as tensors, for as long as the arrays are held.
class Operands {
 public:
  Operands(Context& context, GLContext& gl, const Network& network, const std::vector<Input>& inputs) {
    for (const Input& input : inputs) {
      if (const auto* array = std::get_if<InputArray>(&input)) {
        tensors_.push_back(loans_.emplace_back(shape_of(*array), values_of(*array)).tensor());
      } else {
        const Picture& picture = *std::get<const Picture*>(input);
        tensors_.push_back(
            context.pictures(gl).read(picture.texture->gl, network.inputs().at(tensors_.size()), picture.options));
      }
    }
  }

  [[nodiscard]] const std::vector<Tensor>& tensors() const { return tensors_; }

 private:
  std::list<TensorLoan> loans_;  // first, so that they end last
  std::vector<Tensor> tensors_;
};

nb::list run_network(Network& network, Context& context, const std::vector<Input>& inputs,
                     const std::vector<std::size_t>& wanted,
                     const std::vector<std::pair<std::size_t, const Picture*>>& drawn) {
  std::vector<OutputArray> results;
  context.call([&](GLContext& gl) {
    const Operands operands(context, gl, network, inputs);
    const std::vector<Tensor> outputs =
        network.model ? network.model->run(gl, operands.tensors()) : network.plan->run(operands.tensors());
    for (const auto& [index, picture] : drawn)
      context.pictures(gl).write(outputs.at(index), picture->texture->gl, network.outputs()[index], picture->options);
    for (const std::size_t index : wanted) {
      const Tensor& output = outputs.at(index);
      output.read_bytes(results.emplace_back(output.shape(), output.type()).bytes());
    }
  });
  raise_warnings();
  nb::list arrays;
  for (OutputArray& result : results) arrays.append(result.release());
  return arrays;
}

void save_network(const Network& network, Context& context, const std::vector<Input>& inputs,
                  const std::filesystem::path& file, bool for_any_device) {
  context.call([&](GLContext& gl) {
    const Operands operands(context, gl, network, inputs);
    const Model& model = network.model.value();
    Capabilities least;
    least.renderer = "any OpenGL ES 3.0 device";
    least.profile = Profile::minimal;
    for_any_device ? model.save_plan(file, least, operands.tensors()) : model.save_plan(file, gl, operands.tensors());
  });
}

/// Each is the arguments of the package's `Port`.
nb::list describe_ports(const std::vector<TensorInfo>& ports) {
  nb::list described;
  for (const TensorInfo& port : ports) {
    nb::list shape;
    for (const Dimension& axis : port.dimensions.value_or(std::vector<Dimension>()))
      shape.append(axis.size ? nb::cast(*axis.size) : axis.name.empty() ? nb::none() : nb::object(to_str(axis.name)));
    nb::list labels;
    for (const std::string& label : port.labels) labels.append(to_str(label));
    const std::optional<Quantization>& steps = port.quantization;
    described.append(nb::make_tuple(to_str(port.name),
                                    port.type == DataType::boolean ? "bool" : std::string(to_string(port.type)),
                                    port.declared_type, port.dimensions ? nb::object(nb::tuple(shape)) : nb::none(),
                                    steps ? nb::object(nb::make_tuple(steps->scale, steps->zero_point)) : nb::none(),
                                    nb::tuple(labels), port.decides_shapes));
  }
  return described;
}

}  // namespace

void bind_models(nb::module_& module) {
  nb::class_<Picture>(module, "Picture")
      .def("__init__", [](Picture* picture, std::shared_ptr<Texture> texture, std::vector<float> mean,
                          std::vector<float> deviation, bool bgr, int fit, int width, int height) {
        new (picture) Picture{std::move(texture),
                              {std::move(mean), std::move(deviation), bgr, static_cast<Fit>(fit), width, height}};
      });
  nb::class_<Network>(module, "Network")
      .def("inputs", [](const Network& network) { return describe_ports(network.inputs()); })
      .def("outputs", [](const Network& network) { return describe_ports(network.outputs()); })
      .def("run", run_network)
      .def("save_plan", save_network);
  module.def("load_model", load_model);
  module.def("load_plan", load_plan);
}

}  // namespace gltensor::python
