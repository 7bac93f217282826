// usage: saved_plan FILE.gltplan
// Runs a saved plan with one float input. It links neither a model's reader nor the compiler.
#include <gltensor/gltensor.h>

#include <iostream>

using namespace gltensor;

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: saved_plan FILE.gltplan");
  GLContext context;
  Plan plan = Plan::load(context, argv[1]);
  const Shape shape = plan.inputs().at(0).shape();
  const Tensor input = Tensor::from(context, shape, std::vector<float>(shape.elements(), 0.5F));
  const std::vector<float> scores = plan.run({input})[0].read<float>();
  std::cout << "first: " << scores.at(0) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
