#include "cli/command.h"

#include "cli/known_gpus.h"
#include "cli/photo.h"
#include "core/lines.h"

namespace gltensor::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

TEST_F(Command, TellsWrongUsageFromFailure) {
  EXPECT_EQ(gltensor("--help"), 0);
  for (const char* wrong :
       {"", "walk", "run", "run m.onnx --precision fp8", "run m.onnx --std 0", "check", "info --cache c"}) {
    EXPECT_EQ(gltensor(wrong), 2) << wrong;
    EXPECT_NE(err, "");
  }
  EXPECT_EQ(gltensor("run absent.onnx"), 1);
  EXPECT_THAT(err, HasSubstr("absent.onnx: it cannot be opened"));
}

TEST_F(Command, DescribesTheDeviceAndAModel) {
  EXPECT_EQ(gltensor("info --json"), 0);
  EXPECT_THAT(out, HasSubstr("\"renderer\": \"" + context().capabilities().renderer + '"'));
  folder.write("m.onnx", ModelBuilder().input("a\"\n\xff", {-1, 3}).output("a\"\n\xff").bytes());
  EXPECT_EQ(gltensor("info m.onnx --json"), 0);
  EXPECT_THAT(out, HasSubstr("\"name\": \"a\\\"\\n\xef\xbf\xbd\""));
  EXPECT_EQ(gltensor("info m.onnx"), 0);
  EXPECT_THAT(out, HasSubstr("type: float32, shape: [n, 3]"));
}

class Explaining : public Command {
 protected:
  Explaining() {
    ModelBuilder builder;
    builder.input("x", {1, 3, -1, -1}).weight("w", noise({8, 3, 3, 3}));
    builder.node("Conv", {"x", "w"}, {"c"}, named("stem"))
        .node("Relu", {"c"}, {"r"})
        .node("GlobalAveragePool", {"r"}, {"y"});
    folder.write("m.onnx", builder.output("y").bytes());
  }

  /// With no driver to be found.
  int explain(const std::string& arguments) {
    return shell("__EGL_VENDOR_LIBRARY_FILENAMES=/nonexistent.json " GLTENSOR_COMMAND " explain m.onnx " + arguments);
  }
  [[nodiscard]] std::string line_with(const std::string& key) const {
    const std::size_t start = out.find("\n  \"" + key + '"');
    return out.substr(start, out.find_first_of(",\n", start + 1) - start);
  }
};

TEST_F(Explaining, ShowsEachPassWithNoDriver) {
  ASSERT_EQ(explain("--size 16x12 --glsl shaders"), 0) << err;
  EXPECT_THAT(out, AllOf(HasSubstr("pass 1: conv + relu, [1, 8, 10, 14]\n  layers   Conv \"stem\", Relu to \"r\"\n"),
                         HasSubstr("its reader has one too"), HasSubstr("atlas of"), ContainsRegex("passes +2\n")));
  EXPECT_THAT(contents("shaders/program_1.frag"), testing::StartsWith("#version 300 es"));
  const std::string by_size = out;
  ASSERT_EQ(explain("-i " GLTENSOR_TEST_PHOTOS "/plain.png --size 16x12"), 0) << err;
  EXPECT_EQ(out, by_size);
  ASSERT_EQ(explain("--size 16x12 --listings"), 0) << err;
  EXPECT_THAT(out, HasSubstr("== after fuse"));
  EXPECT_EQ(explain(""), 1);
  EXPECT_THAT(err, HasSubstr("--size"));
}

TEST_F(Explaining, ReproducesThePlanOfADeviceFromItsReport) {
  ASSERT_EQ(gltensor("bench m.onnx --size 16x12 --precision fp16 --runs 1 --json"), 0) << err;
  const std::vector expected{line_with("renderer"), line_with("draws"), line_with("gpu_bytes")};
  ASSERT_EQ(gltensor("info --json"), 0);
  folder.write("phone.json", "\xef\xbb\xbf" + out + "\r\n");
  ASSERT_EQ(explain("--size 16x12 --precision fp16 --target phone.json --json"), 0) << err;
  EXPECT_EQ((std::vector{line_with("renderer"), line_with("draws"), line_with("gpu_bytes")}), expected);
  EXPECT_THAT(line_with("passes") + line_with("programs"), ContainsRegex(": 2\n.*: 2$"));
}

TEST_F(Explaining, NamesWhatIsWrongWithATarget) {
  for (const cli::KnownGpu& gpu : cli::known_gpus())
    EXPECT_EQ(explain("--size 8x8 --target " + std::string(gpu.name)), 0) << err;
  EXPECT_EQ(explain("--target voodoo"), 1);
  EXPECT_THAT(err, AllOf(HasSubstr("\"voodoo\""), HasSubstr("minimal")));

  ASSERT_EQ(gltensor("info --json"), 0);
  const std::string report = out;
  const auto with = [&](const std::string& key, const std::string& line) {
    out = report;
    return std::string(report).replace(report.find(line_with(key)), line_with(key).size(), line);
  };
  const std::vector<std::pair<std::string, std::string>> faults{
      {report.substr(0, 99), "parse error"},
      {std::string("\xff\xfe{\0}\0", 6), "UTF-16"},
      {"[1]", "it has no renderer"},
      {with("max_inputs", R"("max_inputs": "16")"), "max_inputs is a string"},
      {with("max_inputs", R"("max_inputs": 4294967312)"), "max_inputs is a number"},
      {with("max_texture_size", R"("max_texture_size": 0)"), "max_texture_size is 0"}};
  for (const auto& [bytes, cause] : faults) {
    folder.write("t.json", bytes);
    EXPECT_EQ(explain("--size 8x8 --target t.json"), 1);
    EXPECT_THAT(err, HasSubstr(cause));
  }
}

TEST_F(Command, RunsOnNamedAndUnnamedFiles) {
  write_difference_model();
  cli::save_npy(int64s({5, 7}).constant(), folder / "a.npy");
  folder.write("b.pb", tensor_proto("", floats({2}, {1, 2})));
  for (const char* inputs : {"-i a.npy -i b.pb", "-i b=c=b.pb a.npy"}) {
    ASSERT_EQ(gltensor(std::string("run m.onnx -o new/results --cache cache ") + inputs), 0) << err;
    EXPECT_TRUE(agree(saved("new/results/output_0.npy"), floats({2}, {4, 5}), 0));
    EXPECT_EQ(err, "");
  }
  const std::vector<std::pair<std::string, std::string>> faults{
      {"-i a.npy", "\"b=c\" (float32 [n]) is missing"},
      {"-i z=a.npy", "no input \"z\""},
      {"-i a=a.npy a=a.npy", "twice"},
      {"-i a.npy a.npy a.npy", "3 inputs were given"},
      {"-i a.npy m.onnx", "m.onnx: it is not a .npy"},
      {"-i a.npy b.pb --save-image", "no output is like an image"}};
  for (const auto& [arguments, cause] : faults) {
    EXPECT_EQ(gltensor("run m.onnx " + arguments), 1) << arguments;
    EXPECT_THAT(err, HasSubstr(cause));
  }
}

TEST_F(Command, ClassifiesAndEnlargesAPhoto) {
  folder.write("m.onnx", ModelBuilder()
                             .input("x", {1, 3, -1, -1})
                             .weight("scales", floats({4}, {1, 1, 2, 2}))
                             .node("GlobalMaxPool", {"x"}, {"scores"})
                             .node("Resize", {"x", "", "scales"}, {"large"})
                             .output("scores")
                             .output("large")
                             .bytes());
  folder.write("labels.txt", "blue\ngreen\nred\n");
  const std::string photo = GLTENSOR_TEST_PHOTOS "/plain.png";
  ASSERT_EQ(
      gltensor("run m.onnx --bgr --mean 0,5,0 --std 1000,500,255 --labels labels.txt --top 2 --save-image -o . -i " +
               photo),
      0)
      << err;
  EXPECT_THAT(out, AllOf(HasSubstr("100.0%     2  red\n  50.0%     1  green\n"), Not(HasSubstr("blue"))));
  const Tensor original = cli::decode_photo(context(), read_file(photo, 9999));
  EXPECT_TRUE(agree(Array::of(cli::decode_photo(context(), contents("output_1.png"))),
                    Array::of(resize(original, {32, 64}, {.interpolation = Interpolation::nearest})), 0));
  ASSERT_EQ(gltensor("run m.onnx --size 8x6 --save-image small.JPG -i " + photo), 0) << err;
  EXPECT_EQ(cli::decode_photo(context(), contents("small.JPG")).shape(), (Shape{1, 3, 12, 16}));
}

TEST_F(Command, FollowsTheMetadataOfAModelInABundle) {
  folder.write("two.task", zip_of({{"colours.tflite", colour_classifier()}, {"other.tflite", colour_classifier()}}));
  cli::save_photo(std::vector<std::uint8_t>{51, 204, 102}, {1, 1, 3}, folder / "green.png");
  EXPECT_EQ(gltensor("info two.task"), 0);
  EXPECT_EQ(out, "members\n  colours.tflite\n  other.tflite\n");
  EXPECT_EQ(gltensor("info two.task --member other.tflite"), 0);
  EXPECT_THAT(out, AllOf(ContainsRegex("format +tflite"), HasSubstr("zero_point: -100, mean: [0.000], std: [255.000]"),
                         HasSubstr("labels: 3")));
  EXPECT_EQ(gltensor("run two.task -i green.png"), 1);
  EXPECT_THAT(err, HasSubstr("name one member"));
  ASSERT_EQ(gltensor("run two.task --member colours.tflite -i green.png"), 0) << err;
  EXPECT_THAT(out, HasSubstr("80.0%     1  green\n  40.0%     2  blue\n  20.0%     0  red\n"));
}

TEST_F(Command, EnlargesAPhotoInTilesWithinABudget) {
  folder.write("m.onnx",
               ModelBuilder()
                   .input("x", {1, 3, -1, -1})
                   .weight("scales", floats({4}, {1, 1, 2, 2}))
                   .node("MaxPool", {"x"}, {"pooled"}, attribute("kernel_shape", std::vector<std::int64_t>{3, 3}))
                   .node("Resize", {"pooled", "", "scales"}, {"large"})
                   .output("large")
                   .bytes());
  const std::string job = " m.onnx --size 300x200 -i " GLTENSOR_TEST_PHOTOS "/plain.png ";
  ASSERT_EQ(gltensor("run" + job + "--save-image whole.png"), 0) << err;
  ASSERT_EQ(gltensor("run" + job + "--save-image tiled.png --max-memory 2MB"), 0) << err;
  EXPECT_EQ(contents("tiled.png"), contents("whole.png"));
  ASSERT_EQ(gltensor("explain" + job + "--max-memory 2MB"), 0) << err;
  EXPECT_THAT(out, ContainsRegex("tiles +([2-9]|[1-9][0-9])"));
  EXPECT_EQ(gltensor("run" + job + "--max-memory 100"), 1);
  EXPECT_THAT(err, ContainsRegex("it needs [0-9]+ bytes"));
  EXPECT_EQ(gltensor("run" + job + "--max-memory much"), 2);
}

TEST_F(Command, HalfArithmeticImpliesHalves) {
  ASSERT_EQ(
      gltensor("explain " GLTENSOR_DOCS "/../tests/project/conv.onnx --target mali-g52 --arithmetic fp16 --glsl ."), 0);
  EXPECT_THAT(contents("program_0.frag"), AllOf(HasSubstr("mediump vec4 part0"), HasSubstr("uniform mediump sampler")));
}

TEST_F(Command, ChecksCases) {
  const auto constant = [](std::size_t count, double value) {
    return floats({static_cast<std::int64_t>(count)}, std::vector(count, value));
  };
  write_case("right", floats({2}, {1, NAN}), floats({2}, {-1.0001, NAN}));
  EXPECT_EQ(gltensor("check right"), 0);
  EXPECT_EQ(gltensor("check right --tolerance 1e-5"), 1);

  Array outlier = constant(100000, -1);
  outlier.values[77] = -1.1;
  write_case("off", constant(2, 1), constant(2, -1.01));
  write_case("outlier", constant(100000, 1), outlier);
  write_case("shape", constant(2, 1), constant(1, -1));
  write_case("nan", constant(1, 1), constant(1, NAN));
  write_case("small", floats({2}, {1000, 0.001}), floats({2}, {-1000, -0.002}));
  EXPECT_EQ(gltensor("check off outlier shape nan small absent"), 1);
  EXPECT_THAT(out, AllOf(HasSubstr("element 77 is -1"), HasSubstr("refused absent"),
                         HasSubstr("1 passed, 4 wrong, 1 refused")));
  EXPECT_THAT(err, HasSubstr("off: test_data_set_0, output \"y\": the relative L2 error is 0.0099"));
  EXPECT_EQ(gltensor("check off --precision fp16"), 0);
  EXPECT_EQ(gltensor("check small --elementwise"), 1);
}

TEST_F(Command, Benchmarks) {
  write_difference_model();
  ASSERT_EQ(gltensor("bench m.onnx --json --layers --runs 3"), 0) << err;
  for (const char* part : {R"("renderer": ")", R"("median_ms": [0-9])", R"("first_run_ms": [0-9])", R"("draws": 1,)",
                           R"("runs": 3,)", R"("gpu_bytes": [1-9])", R"("name": "subtract")", R"("programs": [0-9])"}) {
    EXPECT_THAT(out, ContainsRegex(part));
  }
}

TEST_F(Command, CompilesAPlanThatRunsInPlaceOfItsModel) {
  write_difference_model();
  folder.write("a.pb", tensor_proto("a", floats({2}, {5, 3})));
  folder.write("b.pb", tensor_proto("b", floats({2}, {1, 7})));
  const std::string inputs = " -i b=c=b.pb -i a.pb";
  for (const char* target : {"", " --target minimal"}) {
    ASSERT_EQ(gltensor("compile m.onnx -o plans/m.gltplan --precision fp16" + inputs + target), 0) << err;
    ASSERT_EQ(gltensor("run plans/m.gltplan -o y" + inputs), 0) << err;
    EXPECT_THAT(saved("y/output_0.npy").values, testing::ElementsAre(4, -4));
  }
  ASSERT_EQ(gltensor("bench plans/m.gltplan --json --runs 1 --layers"), 0) << err;
  EXPECT_THAT(out, AllOf(HasSubstr(R"("precision": "fp16")"), HasSubstr(R"("plan": 0.0,)"), HasSubstr("subtract")));
  ASSERT_EQ(gltensor("info plans/m.gltplan"), 0) << err;
  EXPECT_THAT(out, AllOf(HasSubstr("gltplan"), HasSubstr("name: b=c, type: float32, shape: [2]")));

  EXPECT_EQ(gltensor("run plans/m.gltplan --precision fp32" + inputs), 1);
  EXPECT_THAT(err, HasSubstr("too late for --precision"));
  EXPECT_EQ(gltensor("explain plans/m.gltplan"), 1);
  EXPECT_THAT(err, HasSubstr("but a saved plan"));
  EXPECT_EQ(gltensor("compile m.onnx -o ./m.onnx"), 1);
  EXPECT_THAT(err, HasSubstr("the model itself"));
  EXPECT_EQ(gltensor("compile m.onnx"), 2);
}

TEST_F(Command, WritesAChromeTrace) {
  write_difference_model();
  ASSERT_EQ(gltensor("bench m.onnx --runs 1 --trace t.json"), 0) << err;
  EXPECT_THAT(contents("t.json"),
              ContainsRegex(R"(^\{"traceEvents":\[\{"name":"subtract","ph":"X","ts":0.0,"dur":[0-9])"));
}

TEST_F(Command, TunesIntoTheCacheFolder) {
  folder.write("m.onnx", ModelBuilder()
                             .input("x", {5, 6})
                             .weight("w", noise({6, 7}))
                             .node("MatMul", {"x", "w"}, {"y"})
                             .output("y")
                             .bytes());
  EXPECT_EQ(gltensor("tune m.onnx"), 2);
  ASSERT_EQ(gltensor("tune m.onnx --cache c --budget 0 --json"), 0) << err;
  EXPECT_THAT(out,
              AllOf(HasSubstr(R"("variants_tried": 0,)"), HasSubstr(R"("layer": "matmul float32 [5, 6] [6, 7]")")));
  EXPECT_EQ(shell("ls c/tuning-*"), 0);
}

TEST_F(Command, FindsTheFirstLayerThatHalvesSpoil) {
  const auto compare = [&](const char* type, double amount) {
    folder.write("m.onnx", ModelBuilder()
                               .input("x", {32})
                               .weight("k", floats({}, {amount}))
                               .node("Relu", {"x"}, {"a"})
                               .node(type, {"a", "k"}, {"b"}, named("middle"))
                               .node("Sub", {"b", "k"}, {"y"}, named("last"))
                               .output("y")
                               .bytes());
    EXPECT_EQ(gltensor("compare m.onnx -i x.npy"), 0) << err;
    return out;
  };
  cli::save_npy(arange(0, 1, 1.0 / 32), folder / "x.npy");
  EXPECT_THAT(compare("Mul", 2), HasSubstr("every layer stays finite"));
  EXPECT_THAT(compare("Mul", 1e5), HasSubstr("at fault: Mul \"middle\" overflows"));
  EXPECT_THAT(compare("Add", 2000), HasSubstr("at fault: Sub \"last\" drifts"));
}

TEST_F(Command, ComparesWhatARunComputesAndCalibratesIt) {
  const auto write_model = [&](const char* type) {
    folder.write("m.onnx", ModelBuilder()
                               .input("x", {32})
                               .weight("k", floats({}, {20000}))
                               .node(type, {"x", "k"}, {"y"}, type == std::string("Mod") ? attribute("fmod", 1) : "")
                               .output("y")
                               .bytes());
  };
  cli::save_npy(arange(20001, 20033, 1) * 1.0, folder / "x.npy");
  write_model("Mod");
  ASSERT_EQ(gltensor("compare m.onnx -i x.npy"), 0) << err;
  EXPECT_THAT(out, HasSubstr("every layer stays finite"));
  write_model("Sub");
  ASSERT_EQ(gltensor("compare m.onnx -i x.npy"), 0) << err;
  EXPECT_THAT(out, AllOf(HasSubstr("a run is wrong: output \"y\" drifts"), HasSubstr("at fault: Sub to \"y\" drifts")));

  ASSERT_EQ(gltensor("calibrate m.onnx -i x.npy x.npy --json"), 0) << err;
  EXPECT_THAT(out, HasSubstr("\"samples\": 2"));
  EXPECT_THAT(contents("m.precision"), testing::EndsWith("\nSub to \"y\"\n"));
  ASSERT_EQ(gltensor("compare m.onnx -i x.npy --precision-file m.precision"), 0) << err;
  EXPECT_THAT(out, HasSubstr("every layer stays finite"));
  ASSERT_EQ(gltensor("run m.onnx -i x.npy --precision-file m.precision -o ."), 0) << err;
  EXPECT_EQ(saved("output_0.npy").values[2], 3);
  EXPECT_EQ(gltensor("calibrate m.onnx"), 1);
  EXPECT_THAT(err, HasSubstr("is missing"));
}

TEST_F(Command, GivesAlphaToAModelThatTakesIt) {
  folder.write("m.onnx", ModelBuilder().input("x", {1, 4, -1, -1}).node("Identity", {"x"}, {"y"}).output("y").bytes());
  ASSERT_EQ(gltensor("run m.onnx --save-image same.png -i " GLTENSOR_TEST_PHOTOS "/alpha.png"), 0) << err;
  const auto levels_of = [](const std::string& bytes) {
    return Array::of(cli::decode_photo(context(), bytes, cli::Alpha::keep));
  };
  const Array original = levels_of(read_file(GLTENSOR_TEST_PHOTOS "/alpha.png", 9999));
  EXPECT_EQ(*std::min_element(original.values.begin() + original.shape.elements() / 4 * 3, original.values.end()), 0);
  EXPECT_TRUE(agree(levels_of(contents("same.png")), original, 0));
}

TEST_F(Command, AWriteThatFailsKeepsTheEarlierFile) {
  write_difference_model();
  cli::save_npy(arange(0, 5000, 1) * 1.0, folder / "x.npy");
  ASSERT_EQ(gltensor("run m.onnx -i x.npy x.npy -o results"), 0) << err;
  const std::string earlier = contents("results/output_0.npy");
  // A file may have 4 KB, and the driver's own files are not wanted.
  EXPECT_EQ(shell("trap '' XFSZ; ulimit -f 8; MESA_SHADER_CACHE_DISABLE=true " GLTENSOR_COMMAND
                  " run m.onnx -i x.npy x.npy -o results"),
            1);
  EXPECT_THAT(err, HasSubstr("output_0.npy: it cannot be written"));
  EXPECT_EQ(contents("results/output_0.npy"), earlier);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "results"), {}), 1);
}

TEST_F(Command, TheOperatorTableIsThatOfTheDocs) {
  EXPECT_EQ(gltensor("operators"), 0);
  EXPECT_EQ(out, read_file(GLTENSOR_DOCS "/model-operators.md", 1 << 20)) << "write it again with `gltensor operators`";
}

TEST_F(Command, TheTracedConvolutionIsThatOfTheDocs) {
  ASSERT_EQ(gltensor("explain " GLTENSOR_DOCS "/../tests/project/conv.onnx --precision fp16 --listings --glsl ."), 0);
  const std::string printed = out + contents("program_0.frag");
  const std::string page = read_file(GLTENSOR_DOCS "/architecture.md", 1 << 20);
  bool in_listing = false;
  int checked = 0;
  for_each_line(page.substr(page.find("## One convolution")), [&](std::string_view line) {
    if (line.starts_with("```")) in_listing = line == "```text";
    if (!in_listing || line == "```text") return;
    const std::string_view without_comment = line.substr(0, line.find("  "));
    EXPECT_NE(printed.find(without_comment), std::string::npos) << line;
    ++checked;
  });
  EXPECT_GT(checked, 20);
}

}  // namespace
}  // namespace gltensor::test
