// A tiny classifier, run at once and then as a plan.
#include <gltensor/gltensor.h>

#include <iostream>

using namespace gltensor;

int main() try {
  const std::vector<float> pixels(Shape{1, 3, 32, 32}.elements(), 0.5F);
  const Tensor w = reshape(arange(0, 8 * 27), {8, 3, 3, 3}) / 1000;
  const Tensor b = full({8}, -1);
  const Tensor fc = triu(full({8, 2}, 1));

  GLContext context;
  const auto network = [&](const Tensor& x) {
    return softmax(matmul(mean(relu(conv2d(x, w, b, {.stride = 2}) + 1), {2, 3}), fc));
  };
  const Tensor frame = Tensor::from(context, {1, 3, 32, 32}, pixels);
  const std::vector<float> scores = network(frame).read<float>();  // fused and run here

  const Tensor input = Tensor::input(context, {1, 3, 32, 32});
  Plan plan = compile({input}, {network(input)}, {.precision = Precision::fp16});
  const std::vector<Tensor> outputs = plan.run({frame});  // for every frame
  for (const PassInfo& pass : plan.passes()) std::cout << pass.name << ' ' << to_string(pass.shape) << '\n';

  std::cout.precision(2);
  std::cout << "scores: " << scores[1] << ' ' << outputs[0].read<float>()[1] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
