#include "gl/driver_traits.h"

#include "support/gpu.h"

namespace gltensor::test {
namespace {

TEST(DriverTraits, TrustNoTimerOfADriverThatDrawsInTiles) {
  const auto trusts = [](const char* renderer) {
    Capabilities capabilities;
    capabilities.profile = Profile::native;
    capabilities.renderer = renderer;
    return gl::traits_of(capabilities).whole_timers;
  };
  EXPECT_TRUE(trusts("NVIDIA H200/PCIe/SSE2"));
  EXPECT_FALSE(trusts("llvmpipe (LLVM 15.0.6, 256 bits)"));
  EXPECT_FALSE(trusts("Mali-G52"));
}

}  // namespace
}  // namespace gltensor::test
