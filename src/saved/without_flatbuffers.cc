// What stands in for reading.cc and writing.cc if they are left out.
#include "core/format.h"
#include "saved/format.h"

namespace gltensor::saved {
namespace {

[[noreturn]] void refuse() {
  fail(ErrorCode::unsupported, "this gltensor was built without GLTENSOR_BUILD_SAVED_PLANS");
}

}  // namespace

void write_plan(const std::filesystem::path& /*file*/, const compiler::PlanContents& /*contents*/) { refuse(); }
compiler::PlanContents read_plan(std::string_view /*bytes*/) { refuse(); }

}  // namespace gltensor::saved
