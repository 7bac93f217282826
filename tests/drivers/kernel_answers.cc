// A library to preload in front of Mesa's drm-shim, which answers what that leaves open.
#include <dlfcn.h>
#include <sys/types.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace {

/// The registers that tell a V3D's version. The shim's are those of the Raspberry Pi 4.
void pretend_v3d_7(void* argument) {
  struct Query {
    std::uint64_t name;
    std::uint64_t value;
  };
  enum : std::uint32_t { kHubIdent3 = 3, kCoreIdent0, kCoreIdent1 };
  auto& [name, value] = *static_cast<Query*>(argument);
  const auto set = [&value = value](int shift, std::uint64_t mask, std::uint64_t field) {
    value = (value & ~(mask << shift)) | field << shift;
  };
  switch (static_cast<std::uint32_t>(name)) {
    case kHubIdent3: return set(8, 0xff, 7);    // the revision
    case kCoreIdent0: return set(24, 0xff, 7);  // the major version
    case kCoreIdent1: return set(0, 0xf, 1);    // the minor one
    default: return;
  }
}

/// The shim does not fill in an Adreno's count of faults, and the driver takes what was on its stack for a reset.
void count_no_faults(void* argument) {
  struct Query {
    void* answer;
    std::uint32_t queue;
    std::uint32_t name;
    std::uint32_t bytes;
  };
  const Query& query = *static_cast<Query*>(argument);
  std::memset(query.answer, 0, query.bytes);
}

template <class Function>
Function* next(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

extern "C" int ioctl(int file, std::uint64_t request, void* argument) {
  constexpr std::uint32_t kV3dGetParam = 0xc0106444;
  constexpr std::uint32_t kMsmQueryQueue = 0xc018644c;
  const int result = next<decltype(ioctl)>("ioctl")(file, request, argument);
  const auto is = [&](std::uint32_t code, const char* variable) {
    return static_cast<std::uint32_t>(request) == code && std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
  };
  if (is(kV3dGetParam, "GLTENSOR_PRETEND_V3D_7")) pretend_v3d_7(argument);
  if (is(kMsmQueryQueue, "FD_GPU_ID")) count_no_faults(argument);
  return result;
}

/// The shim has one page for a Mali G610's flush counter. The driver unmaps it as it closes the device, and reads it
/// again once it has opened that a second time.
extern "C" void* mmap64(void* place, std::size_t bytes, int access, int flags, int file, off_t offset) {
  constexpr off_t kFlushCounter = off_t{1} << 56;
  constexpr int kPrivateAndAnonymous = 0x22;
  const auto map = next<decltype(mmap64)>("mmap64");
  return offset == kFlushCounter ? map(place, bytes, access, kPrivateAndAnonymous, -1, 0)
                                 : map(place, bytes, access, flags, file, offset);
}
