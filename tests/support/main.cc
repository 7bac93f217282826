#include <iostream>

#include "support/gpu.h"

namespace {

/// Names the driver, and keeps it loaded while tests make and destroy contexts of their own.
class Driver : public testing::Environment {
  void SetUp() override {
    const gltensor::Capabilities& found = gltensor::test::context().capabilities();
    std::cout << found.renderer << ", " << found.version
              << (found.profile == gltensor::Profile::minimal ? ", minimal profile\n" : "\n");
  }
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  testing::AddGlobalTestEnvironment(new Driver);
  return RUN_ALL_TESTS();
}
