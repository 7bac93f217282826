#include "core/files.h"
#include "gl/public/access.h"
#include "runtime/access.h"
#include "saved/format.h"
#include "saved/verify.h"

namespace gltensor {
namespace {

Plan plan_in(GLContext& context, std::string_view bytes) {
  compiler::PlanContents contents = saved::read_plan(bytes);
  saved::check_needs(contents, context.capabilities());
  const compiler::Tuning tuning{contents.options};
  Plan plan = runtime::Access::instantiate(gl::Access::device(context).get(), std::move(contents), tuning);
  runtime::Access::ready_state_in_first_run(plan);
  return plan;
}

}  // namespace

Plan Plan::load(GLContext& context, const std::filesystem::path& file) {
  return blame(file.string(), [&] { return plan_in(context, MappedFile(file, saved::kLargestFile).bytes()); });
}

SavedPlanInfo saved_plan_info(const std::filesystem::path& file) {
  return blame(file.string(), [&] {
    const MappedFile mapped(file, saved::kLargestFile);
    compiler::PlanContents plan = saved::read_plan(mapped.bytes());
    return SavedPlanInfo{std::move(plan.inputs), std::move(plan.outputs), plan.options, std::move(plan.target)};
  });
}

Plan Plan::from_memory(GLContext& context, std::span<const std::byte> bytes) {
  return blame("the plan in memory", [&] {
    return plan_in(context, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  });
}

}  // namespace gltensor
