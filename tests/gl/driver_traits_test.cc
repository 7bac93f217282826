#include "core/target.h"

#include <cmath>
#include <set>

#include "support/host.h"

namespace gltensor::test {
namespace {

DriverTraits traits_for(const char* renderer) {
  Capabilities capabilities;
  capabilities.renderer = renderer;
  return traits_of(capabilities);
}

TEST(DriverTraits, TrustNoTimerOfADriverThatDrawsInTiles) {
  const auto trusts = [](const char* renderer) { return traits_for(renderer).whole_timers; };
  EXPECT_TRUE(trusts("NVIDIA H200/PCIe/SSE2"));
  EXPECT_FALSE(trusts("llvmpipe (LLVM 15.0.6, 256 bits)"));
  EXPECT_FALSE(trusts("Mali-G52"));
}

TEST(DriverTraits, OnlyNvidiasOwnDriverIsTrustedToRoundByPacking) {
  const auto packs = [](const char* renderer) { return traits_for(renderer).packs_halves; };
  EXPECT_TRUE(packs("NVIDIA GeForce RTX 3060/PCIe/SSE2"));
  EXPECT_FALSE(packs("ANGLE (NVIDIA, NVIDIA GeForce RTX 3060 Direct3D11 vs_5_0 ps_5_0)"));
  EXPECT_FALSE(packs("D3D12 (NVIDIA GeForce RTX 3060)"));
}

TEST(DriverTraits, AFamilyIsTheSameUnderMesasNameAndItsVendors) {
  const auto row = [](const char* renderer) {
    const DriverTraits traits = traits_for(renderer);
    return std::tuple(traits.tiled, traits.tile_bytes, traits.has_few_registers, traits.has_half_arithmetic,
                      traits.costs.fetch, traits.costs.block_vector);
  };
  std::set<decltype(row(""))> rows{row("Some GPU")};
  for (const auto& [mesa, vendor] : {std::pair{"V3D 4.2.14.0", "VideoCore VI HW"},
                                     {"Mali-T860 (Panfrost)", "Mali-T880"},
                                     {"Mali-G52 r1 (Panfrost)", "Mali-G76 MC4"},
                                     {"Mali-G610 (Panfrost)", "Immortalis-G715"},
                                     {"Mali-G57 (Panfrost)", "Mali-G710 MC10"},
                                     {"Mali-G310 (Panfrost)", "Mali-G720"},
                                     {"FD630", "Adreno (TM) 740"},
                                     {"zink Vulkan 1.0(PowerVR B-Series)", "PowerVR Rogue GE8320"},
                                     {"Apple M1 (G13G B1)", "ANGLE (Apple, ANGLE Metal Renderer: Apple M2)"}}) {
    EXPECT_EQ(row(mesa), row(vendor)) << vendor;
    rows.insert(row(vendor));
  }
  EXPECT_EQ(rows.size(), 8) << "seven families, and the unknown";
}

TEST(DriverTraits, TegraIsNoDesktopCard) {
  const DriverTraits tegra = traits_for("NVIDIA Tegra X1 (nvgpu)/integrated");
  const DriverTraits card = traits_for("NVIDIA H200/PCIe/SSE2");
  EXPECT_LT(tegra.work_per_submission, card.work_per_submission);
  EXPECT_LT(tegra.fast_outputs, card.fast_outputs);
  EXPECT_FALSE(tegra.tiled || tegra.truncates_halves);
  EXPECT_TRUE(tegra.needs_live_samplers) << "it has the same compiler";
}

TEST(DriverTraits, AnUnknownDriversHalvesAreTestedAndPackedIfTheyLoseValues) {
  const Host host;
  static GladGLES2Context real;
  static bool is_lossy = false;
  real = host.gl;
  const auto unknown = +[](GLenum name) {
    return name == GL_RENDERER ? reinterpret_cast<const GLubyte*>("Some GPU") : real.GetString(name);
  };
  const auto storage = +[](GLenum target, GLsizei levels, GLenum format, GLsizei width, GLsizei height) {
    real.TexStorage2D(target, levels, is_lossy && format == GL_RGBA16F ? GL_RGBA8 : format, width, height);
  };
  const GLLoader loader = [others = host.loader_with("glGetString", unknown), storage](const char* name) {
    return name == std::string_view("glTexStorage2D") ? reinterpret_cast<void*>(storage) : others(name);
  };
  const bool always_loses = GLContext({.profile = Profile::native}).capabilities().lossy_halves;  // as SwiftShader does
  for (const bool loses : {false, true}) {
    is_lossy = loses;
    GLContext adopted = GLContext::adopt_current(loader, {.profile = Profile::native, .debug = true});
    EXPECT_EQ(adopted.capabilities().lossy_halves, loses || always_loses);
    const Tensor x = Tensor::from(adopted, {2}, {0x1p-23F, -INFINITY});
    EXPECT_THAT(cast(x * 0.5, DataType::float16).read<float>(), testing::ElementsAre(0x1p-24F, -INFINITY));
  }
}

/// A context with NVIDIA's traits, whatever its driver, and the shaders that it has compiled.
struct AsNvidia {
  std::string shaders;
  GLContext owner = with_traits_of(
      "NVIDIA", GLContext({.profile = Profile::native,
                           .log = [this](LogLevel /*level*/, std::string_view message) { shaders += message; },
                           .log_level = LogLevel::debug}));
};

TEST(DriverTraits, HalvesThatAreRoundedByPackingGoToTheNearest) {
  AsNvidia driver;
  const std::string& renderer = driver.owner.capabilities().renderer;
  if (!renderer.starts_with("NVIDIA") && !renderer.starts_with("llvmpipe")) GTEST_SKIP() << "its packing may truncate";
  const std::vector<float> values{1.0009F, -1.0004F, 2049, 2051, 0.1F, 65519, 0x1.8p-24F, 0};
  const GLPlainTexture source(driver.owner, GLTexture::FP32, 2, 1, {.data = values});
  GLPlainTexture halves(driver.owner, GLTexture::FP16, 2, 1);
  copy_filter(driver.owner).run({{"image", source}}, {halves});
  EXPECT_THAT(texels(halves), testing::ElementsAre(1 + 0x1p-10F, -1, 2048, 2052, 0x1.998p-4F, 65504, 0x1p-23F, 0));
  if (halves.type() == GLTexture::FP16) {
    EXPECT_THAT(driver.shaders, testing::HasSubstr("gt_round_by_packing"));
  }
}

TEST(DriverTraits, ASamplerWhoseTexelsCancelStaysAlive) {
  AsNvidia driver;
  const Tensor x = Tensor::from(driver.owner, {3}, {5, -6, 7}).eval();
  EXPECT_THAT((x - x + 1).read<std::int32_t>(), testing::ElementsAre(1, 1, 1));  // NOLINT(misc-redundant-expression)
  EXPECT_THAT(driver.shaders, testing::HasSubstr("_never"));
}

TEST(DriverTraits, AGpuThatWaitsForAFlushGetsThemEverMoreRarely) {
  const Host host;
  static auto* const flush = host.gl.Flush;
  static int flushes = 0;
  const auto counting = +[] { ++flushes, flush(); };
  for (const auto& [renderer, expected] : {std::pair{"NVIDIA", 4}, {"llvmpipe", 0}}) {
    GLContext adopted = with_traits_of(
        renderer, GLContext::adopt_current(host.loader_with("glFlush", counting), {.profile = Profile::native}));
    const Tensor input = Tensor::input(adopted, {2});
    Tensor output = input;
    for (int pass = 0; pass < 30; ++pass) output = output * 2;
    Plan plan = compile({input}, {output}, {.fuse = false});
    const Tensor x = Tensor::from(adopted, {2}, {1.0F, 3.0F}).eval();
    flushes = 0;
    const Tensor y = plan.run({x})[0];
    EXPECT_EQ(flushes, expected) << renderer << ": after 3, 6, 11 and 20 passes, or never";
    EXPECT_THAT(y.read<float>(), testing::ElementsAre(0x1p30F, 0x3p30F));
  }
}

}  // namespace
}  // namespace gltensor::test
