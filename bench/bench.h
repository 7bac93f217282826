#pragma once

#include <benchmark/benchmark.h>
#include <gltensor/gltensor.h>

#include <chrono>
#include <random>
#include <vector>

namespace bench {

gltensor::GLContext& context();

/// Uniform from `-scale` to `scale`. Drivers compress constant data, which would flatter them.
inline std::vector<float> noise(std::int64_t count, float scale = 1) {
  static std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same data in every run
  std::uniform_real_distribution<float> uniform(-scale, scale);
  std::vector<float> values(count);
  for (float& value : values) value = uniform(random);
  return values;
}

template <class Work>
double seconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace bench
