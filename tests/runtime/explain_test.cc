#include <set>

#include "support/array.h"

namespace gltensor::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

TEST(Explain, GivesWhatTheDriverIsThenGiven) {
  for (const Precision precision : {Precision::fp32, Precision::fp16}) {
    std::set<std::string> compiled;
    const auto note = [&](LogLevel /*level*/, std::string_view message) {
      if (message.starts_with("compiling this fragment")) compiled.emplace(message.substr(message.find('\n') + 1));
    };
    GLContext fresh({.debug = false, .log = note, .log_level = LogLevel::debug});
    const GLPlainTexture mask(fresh, GLTexture::UI8, 6, 5);
    const Tensor x = Tensor::input(fresh, {1, 8, 5, 6});
    const Tensor layer = relu(conv2d(x, noise({12, 8, 3, 3}).constant(), {.padding = 1}));
    const std::vector outputs{softmax(layer, 1), argmax(layer, 1),
                              x * sum(cast(Tensor::from_texture(mask), DataType::float32) + max(x), 2)};

    const std::size_t before = compiled.size();
    const PlanReport report = explain({x}, outputs, fresh.capabilities(), {precision});
    EXPECT_EQ(compiled.size(), before);
    const Plan plan = compile({x}, outputs, {precision});
    EXPECT_EQ(report.gpu_bytes, plan.gpu_bytes());
    ASSERT_EQ(report.passes.size(), plan.passes().size());
    for (std::size_t i = 0; i < report.passes.size(); ++i) {
      EXPECT_EQ(report.passes[i].name, plan.passes()[i].name);
      EXPECT_EQ(report.passes[i].draws, plan.passes()[i].draws);
    }
    for (const std::string& program : report.programs) EXPECT_EQ(compiled.count(program), 1) << program;
  }
}

TEST(Explain, DescribesEachPassAndEachStepOfTheCompiler) {
  const Tensor x = Tensor::input(context(), {8, 8, 4});
  const GLFilter filter = copy_filter();
  const PlanReport report =
      explain({x}, {matmul(apply_filter(filter, {{"image", x + 1}})[0], noise({4, 2}).constant())}, {});
  ASSERT_THAT(report.passes, ElementsAre(Field(&PassReport::stored_because, "a user's filter reads it"),
                                         Field(&PassReport::program, std::nullopt),
                                         Field(&PassReport::variant, HasSubstr("automatic: texture"))));
  EXPECT_EQ(report.passes[0].layout, "flat, 8 by 8, lanes on axis 2");
  EXPECT_EQ(report.passes[0].texture, "FP32_COMPAT 8x8");
  EXPECT_EQ(report.passes[0].bytes_read, 1024);
  EXPECT_EQ(report.passes[0].bytes_written, 1024);
  std::vector<std::string> steps;
  for (const PlanReport::Listing& listing : report.listings) steps.push_back(listing.graph_pass);
  EXPECT_THAT(steps, ElementsAre("rewrite", "adapt", "fold", "split integers", "fuse", "choose precisions", "simplify",
                                 "merge", "lay out", "gather", "write shaders", "place"));
  EXPECT_THAT(report.listings,
              Contains(Field(&PlanReport::Listing::text, HasSubstr("FP32_COMPAT 8x8, 1024 bytes, input, for %"))));
}

TEST(Explain, RefusesADeviceThatIsNotConformant) {
  Capabilities broken;
  broken.max_outputs = 0;
  EXPECT_ERROR(explain({}, {}, broken), invalid_argument, "max_outputs is 0");
}

}  // namespace
}  // namespace gltensor::test
