// The pictures that the command writes.
#include "cli/command.h"
#include "cli/heads.h"
#include "cli/photo.h"

namespace gltensor::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Showing : public Command {
 protected:
  /// Smooth, with every channel different.
  Array write_photo(const std::string& name, int width, int height, int channels) {
    const Array levels = Array::make({height, width, channels}, DataType::uint8, [](const Index& at) {
      return static_cast<double>(60 + at[0] * (at[2] % 2) + (at[2] < 2 ? 0 : at[1]) + 20 * at[2]);
    });
    const std::vector<std::uint8_t> bytes = levels.constant().read<std::uint8_t>();
    cli::save_photo(bytes, {width, height, channels}, folder / name);
    return picture(name);
  }

  [[nodiscard]] Array picture(const std::string& name) const {
    return Array::of(round(cli::decode_photo(context(), contents(name), cli::Alpha::keep) * 255));
  }

  /// Its one output is `values`, whatever the photo.
  void write_constant_model(Size input, const Array& values) {
    ModelBuilder builder;
    builder.input("x", {1, 3, input.height, input.width}).weight("values", values).weight("zero", floats({}, {0}));
    builder.node("ReduceMax", {"x"}, {"most"}, attribute("keepdims", 0)).node("Mul", {"most", "zero"}, {"none"});
    folder.write("m.onnx", builder.node("Add", {"values", "none"}, {"y"}).output("y").bytes());
  }

  /// It sees its neighbours, and then doubles the size.
  void write_enlarger(const std::string& name, const Index& input) {
    const Message window = attribute("kernel_shape", Index{3, 3}) + attribute("pads", Index{1, 1, 1, 1});
    folder.write(name, ModelBuilder()
                           .input("x", input)
                           .weight("scales", floats({4}, {1, 1, 2, 2}))
                           .node("MaxPool", {"x"}, {"pooled"}, window)
                           .node("Resize", {"pooled", "", "scales"}, {"y"})
                           .output("y")
                           .bytes());
  }
};

TEST_F(Showing, AModelOfFixedSizeEnlargesTheWholePhotoInTiles) {
  write_enlarger("fixed.onnx", {1, 3, 16, 24});
  write_enlarger("open.onnx", {1, 3, -1, -1});
  for (const Size size : {Size{61, 37}, Size{24, 17}}) {
    write_photo("p.png", size.width, size.height, 3);
    ASSERT_EQ(gltensor("run open.onnx -i p.png --save-image whole.png"), 0) << err;
    ASSERT_EQ(gltensor("run fixed.onnx -i p.png --save-image tiled.png"), 0) << err;
    EXPECT_THAT(out, HasSubstr("the model takes 24x16, so it runs on"));
    EXPECT_TRUE(agree(picture("tiled.png"), picture("whole.png"), 0));
  }
  ASSERT_EQ(gltensor("run fixed.onnx -i p.png --fit crop --save-image part.png"), 0) << err;
  EXPECT_THAT(out, AllOf(HasSubstr("the result has the model's size"), HasSubstr("48x32")));
}

TEST_F(Showing, AModelOfBrightnessKeepsTheColourAndTheAlpha) {
  write_enlarger("m.onnx", {1, 1, 16, 16});
  const Array photo = write_photo("p.png", 40, 10, 4);
  ASSERT_EQ(gltensor("run m.onnx -i p.png --save-image large.png"), 0) << err;
  EXPECT_THAT(out, AllOf(HasSubstr("the colours are the photo's"), HasSubstr("no alpha, so that is the photo's")));
  EXPECT_TRUE(agree(picture("large.png"), Array::of(resize(photo.upload(), {20, 80})), 2));
  ASSERT_EQ(gltensor("run m.onnx -i p.png --save-image large.jpg"), 0) << err;
  EXPECT_THAT(out, HasSubstr("a JPEG has no alpha"));
  write_photo("grey.png", 16, 16, 1);
  ASSERT_EQ(gltensor("run m.onnx -i grey.png --save-image large.png"), 0) << err;
  EXPECT_EQ(out, "y: float32 [1, 1, 32, 32]\nwrote large.png, 32x32\n");
}

TEST_F(Showing, APhotoMayBeLargerThanTheBudget) {
  write_enlarger("m.onnx", {1, 3, -1, -1});
  write_photo("p.png", 700, 600, 3);
  ASSERT_EQ(gltensor("run m.onnx -i p.png --max-memory 1500KB --save-image large.jpg"), 0) << err;
  EXPECT_THAT(out, HasSubstr("1400x1200"));
}

TEST_F(Showing, AResultOfTheModelsOwnSizeIsResizedBack) {
  folder.write("m.onnx", ModelBuilder().input("x", {1, 3, 20, 20}).node("Relu", {"x"}, {"y"}).output("y").bytes());
  const Array photo = write_photo("p.png", 50, 30, 3);
  ASSERT_EQ(gltensor("run m.onnx -i p.png --save-image back.png"), 0) << err;
  EXPECT_THAT(out, HasSubstr("resized to the photo's size"));
  EXPECT_TRUE(agree(picture("back.png"), photo, 2));
  ASSERT_EQ(gltensor("run m.onnx -i p.png --tiles --save-image back.png"), 0) << err;
  EXPECT_TRUE(agree(picture("back.png"), photo, 0));
}

TEST_F(Showing, ADetectorsBoxesAreDrawnWhereTheyLieInThePhoto) {
  // A YOLOX of 64x64, with one object in the middle of the cell (2, 3) of stride 8.
  Array raw = floats({1, 84, 7}, std::vector<double>(std::size_t{84} * 7));
  const std::array<double, 7> row{0.5, 0.5, 0.6931472, 0.6931472, 1, 0, 0.9};
  std::copy(row.begin(), row.end(), &raw.values[std::size_t{26} * 7]);
  write_constant_model({64, 64}, raw);
  const Array photo = write_photo("p.png", 128, 64, 3);
  folder.write("labels.txt", "cat\r\nch\xc3\xa8vre\r\n");
  for (const auto& [fit, place] : {std::pair{"stretch", "(24, 20) to (56, 36)"},
                                   {"pad", "(24, 8) to (56, 40)"},
                                   {"crop", "(44, 20) to (60, 36)"}}) {
    ASSERT_EQ(
        gltensor(std::string("run m.onnx -i p.png --labels labels.txt --max-count 2 --save-image d.png --fit ") + fit),
        0)
        << err;
    EXPECT_THAT(out, AllOf(HasSubstr("--head yolox"), HasSubstr(std::string("90.0%  ch\xc3\xa8vre, from ") + place)));
  }
  const Array drawn = picture("d.png");
  ASSERT_EQ(drawn.shape, photo.shape);
  EXPECT_EQ(drawn.at({0, 0, 30, 44}), 255);
  EXPECT_EQ(drawn.at({0, 0, 30, 52}), photo.at({0, 0, 30, 52}));
  EXPECT_EQ(gltensor("run m.onnx -i p.png --head ssd --draw d.png"), 1);
  EXPECT_THAT(err, HasSubstr("--head ssd does not fit the outputs [1, 84, 7]"));
}

TEST_F(Showing, ATableIsNoPictureUnlessItIsCalledOne) {
  write_constant_model({64, 64}, noise({1, 500, 9}));
  write_photo("p.png", 64, 64, 3);
  for (const char* way : {"--save-image", "--draw"}) {
    EXPECT_EQ(gltensor(std::string("run m.onnx -i p.png ") + way + " t.png"), 1);
    EXPECT_THAT(err, AllOf(HasSubstr("[1, 500, 9]"), HasSubstr("--head")));
  }
  EXPECT_EQ(gltensor("run m.onnx -i p.png --head picture --save-image t.png"), 0) << err;
}

TEST_F(Showing, AMaskTintsThePartOfThePhotoThatTheModelSaw) {
  write_constant_model({16, 16}, floats({1, 8, 8, 1}, std::vector<double>(64, 1)));
  const Array photo = write_photo("p.png", 48, 16, 3);
  ASSERT_EQ(gltensor("run m.onnx -i p.png --fit crop --draw d.png --save-image mask.png"), 0) << err;
  EXPECT_THAT(out, HasSubstr("its own size and channels"));
  EXPECT_EQ(picture("mask.png").shape, (Shape{1, 4, 8, 8}));
  const Array drawn = picture("d.png");
  for (const std::int64_t x : {15, 16, 31, 32})
    EXPECT_EQ(drawn.at({0, 0, 5, x}), photo.at({0, 0, 5, x}) / (x == 15 || x == 32 ? 1 : 2));
}

TEST_F(Showing, FramesGoFromOneStreamToAnother) {
  write_enlarger("m.onnx", {1, 3, -1, -1});
  for (const auto& [format, channels] : {std::pair{"rgb24", 3}, {"rgba", 4}}) {
    const auto frames = [channels = channels](std::size_t pixels) {
      return std::string(pixels * channels, 10) + std::string(pixels * channels, 77) +
             std::string(pixels * channels, 120);
    };
    folder.write("in.raw", frames(48));
    ASSERT_EQ(gltensor(std::string("video m.onnx --frame 8x6 --pixel-format ") + format + " <in.raw"), 0) << err;
    EXPECT_EQ(out, frames(192));
    EXPECT_THAT(err, AllOf(HasSubstr(std::string("16x12 ") + format), HasSubstr("3 frame(s)")));
  }
  EXPECT_EQ(gltensor("video m.onnx --frame 9x6 <in.raw"), 1);
  EXPECT_THAT(err, HasSubstr("frame 4 ends after 90 of its 162 bytes"));
  EXPECT_EQ(gltensor("video m.onnx --frame 8x6 </dev/null"), 1);
  EXPECT_THAT(err, HasSubstr("no frame"));

  write_constant_model({16, 16}, floats({1, 1, 8, 8}, std::vector<double>(64, 1)));
  folder.write("in.raw", std::string(std::size_t{2} * 48 * 3, 100));
  ASSERT_EQ(gltensor("video m.onnx --frame 8x6 <in.raw"), 0) << err;
  EXPECT_EQ(out.substr(std::size_t{48} * 6 - 3), "\x32\xa5\x6d");
}

TEST(HeadNames, ComeFromTheShapesOfPublishedModels) {
  const auto head_of = [](Size size, const std::vector<Shape>& shapes) {
    cli::HeadInput input{{}, size, 3, {}};
    for (const Shape& shape : shapes) input.outputs.push_back(Tensor::input(context(), shape));
    const auto found = cli::read_head(input, "");
    return found ? found->first.name : "none";
  };
  EXPECT_EQ(head_of({300, 300}, {{1, 1917, 4}, {1, 1917, 91}}), "ssd");
  EXPECT_EQ(head_of({192, 192}, {{1, 2016, 1}, {1, 2016, 18}}), "ssd");
  EXPECT_EQ(head_of({640, 640}, {{1, 25200, 85}}), "yolov5");
  EXPECT_EQ(head_of({640, 640}, {{1, 56, 8400}}), "yolov8");
  EXPECT_EQ(head_of({640, 640}, {{1, 116, 8400}, {1, 32, 160, 160}}), "yolov8");
  EXPECT_EQ(head_of({416, 416}, {{1, 3549, 85}}), "yolox");
  EXPECT_EQ(head_of({320, 320}, {{1, 1600, 80}, {1, 400, 80}, {1, 100, 80}, {1, 1600, 32}, {1, 400, 32}, {1, 100, 32}}),
            "nanodet");
  EXPECT_EQ(head_of({352, 352}, {{1, 85, 22, 22}}), "fastestdet");
  EXPECT_EQ(head_of({640, 640}, {{1, 300, 6}}), "boxes");
  EXPECT_EQ(head_of({320, 240}, {{1, 4420, 2}, {1, 4420, 4}}), "boxes");
  EXPECT_EQ(head_of({300, 300}, {{1, 10, 4}, {1, 10}, {1, 10}, {1}}), "boxes");
  EXPECT_EQ(head_of({192, 192}, {{1, 1, 17, 3}}), "landmarks");
  EXPECT_EQ(head_of({224, 224}, {{1, 63}, {1, 1}, {1, 1}, {1, 63}}), "landmarks");
  EXPECT_EQ(head_of({192, 256}, {{1, 17, 64, 48}}), "heat-maps");
  EXPECT_EQ(head_of({257, 257}, {{1, 257, 257, 21}}), "classes");
  EXPECT_EQ(head_of({256, 144}, {{1, 144, 256, 1}}), "mask");
  EXPECT_EQ(head_of({128, 128}, {{1, 3, 512, 512}}), "picture");
  EXPECT_EQ(head_of({224, 224}, {{1, 1000}}), "none");
}

}  // namespace
}  // namespace gltensor::test
