// Counts what a frame takes from the heap. It is a program of its own, since it replaces `operator new`.
#include <cstdlib>
#include <iostream>
#include <new>

#include "gltensor/gltensor.h"

namespace {
thread_local int allocations = 0;
}

// NOLINTBEGIN(cppcoreguidelines-no-malloc)
void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
// NOLINTEND(cppcoreguidelines-no-malloc)

int main() try {
  using namespace gltensor;
  GLContext context({.debug = false});
  const Tensor input = Tensor::input(context, {1, 4, 16, 16});
  Tensor y = input;
  for (int layer = 0; layer < 10; ++layer) y = relu(conv2d(y, full({4, 4, 3, 3}, 0.25), {.padding = 1}));
  Plan plan = compile({input}, {softmax(y, 1)});
  const std::vector<Tensor> inputs{full(input.shape(), 1)};
  for (int frame = 0; frame < 3; ++frame) {
    allocations = 0;
    const std::vector<Tensor> outputs = plan.run(inputs);
  }
  const int counted = allocations;
  std::cout << "allocations: " << counted << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
