// What python_overhead.py compares the package with: the same work from C++, in the same process.
#include <gltensor/gltensor.h>
#include <gltensor/model/model.h>

#include <chrono>

using namespace gltensor;

/// The seconds of one run, from memory to memory, of a model with one float input of a fixed shape. All calls give the
/// same file.
extern "C" double time_native_run(const char* file, const float* values) {
  static GLContext& context = *new GLContext;
  static Model& model = *new Model(Model::load(file));
  static const Shape shape = model.inputs()[0].shape();
  const auto start = std::chrono::steady_clock::now();
  {
    const GLContext::Scope scope(context);
    const TensorLoan input(shape, {values, static_cast<std::size_t>(shape.elements()), DataType::float32});
    for (const Tensor& output : model.run(context, {input.tensor()})) static_cast<void>(output.read<float>());
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}
