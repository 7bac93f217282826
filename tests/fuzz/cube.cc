// A .cube file, and the grade that it gives.
#include "gltensor/gltensor.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace gltensor;
  ColorGrade grade;
  try {
    grade = parse_cube({data, size});
  } catch (const Error&) {
    return 0;  // A refusal is a right answer.
  }
  // What the parser accepts, the operators must.
  static_cast<void>(apply_grade(Tensor::constant({1, 3, 1, 1}, {-1.F, 0.3F, 1.F}), grade).read<float>());
  return 0;
}
