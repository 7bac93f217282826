// usage: model MODEL.onnx
// Runs a model with one float input of a fixed shape: alone, and then inside a larger plan.
#include <gltensor/gltensor.h>
#include <gltensor/model/model.h>

#include <iostream>

using namespace gltensor;

namespace {

float run_alone(const char* file) {
  GLContext context;
  Model model = Model::load(file);
  const Shape shape = model.inputs()[0].shape();
  const Tensor input = Tensor::from(context, shape, std::vector<float>(shape.elements(), 0.5F));
  const std::vector<float> scores = model.run(context, {input})[0].read<float>();
  return scores.at(0);
}

float run_in_a_plan(const char* file) {
  GLContext context;
  const Model model = Model::load(file);
  const Shape shape = model.inputs()[0].shape();
  const Tensor levels = Tensor::input(context, shape, DataType::uint8);
  const Tensor output = model({cast(levels, DataType::float32) / 256})[0];
  Plan plan = compile({levels}, {max(output)}, {.precision = Precision::fp16});
  return plan.run({full(shape, 128, DataType::uint8)})[0].read<float>()[0];
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: model MODEL.onnx\n";
    return 2;
  }
  try {
    std::cout << "first: " << run_alone(argv[1]) << ", largest: " << run_in_a_plan(argv[1]) << '\n';
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
