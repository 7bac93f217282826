#include <iostream>

#include "bench.h"

gltensor::GLContext& bench::context() {
  static gltensor::GLContext shared;
  return shared;
}

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  try {
    const gltensor::Capabilities& capabilities = bench::context().capabilities();
    benchmark::AddCustomContext("renderer", capabilities.renderer);
    benchmark::AddCustomContext("profile", capabilities.profile == gltensor::Profile::minimal ? "minimal" : "native");
    benchmark::RunSpecifiedBenchmarks();
  } catch (const gltensor::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  benchmark::Shutdown();
}
