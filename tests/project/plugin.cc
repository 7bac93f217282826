// A plugin that uses much of the library, and has one function for its host.
#include <gltensor/gltensor.h>
#include <gltensor/model/model.h>

extern "C" [[gnu::visibility("default")]] float run_plugin(const char* file) {
  gltensor::GLContext context;
  gltensor::Model model = gltensor::Model::load(file);
  return model.run(context, {gltensor::full(model.inputs()[0].shape(), 1)})[0].read<float>().at(0);
}
