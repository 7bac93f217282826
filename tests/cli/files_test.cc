#include "core/files.h"
#include "cli/labels.h"
#include "cli/npy.h"
#include "cli/photo.h"
#include "cli/photo_output.h"
#include "onnx/builder.h"

namespace gltensor::test {
namespace {

using testing::ElementsAre;
using namespace std::string_literals;

std::string npy_file(const std::string& dtype, const std::string& shape, const std::string& data,
                     const char* fortran = "False") {
  const std::string header =
      "{'descr': '" + dtype + "', 'fortran_order': " + fortran + ", 'shape': (" + shape + "), }\n";
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

std::vector<double> npy_values(const std::string& bytes, DataType type = DataType::float32) {
  return Array::of(cli::decode_npy(bytes, type)).values;
}

TEST(Npy, ConvertsTypeByteOrderAndAxisOrder) {
  EXPECT_THAT(npy_values(npy_file(">i2", "2,", "\xff\xfe\1\0"s)), ElementsAre(-2, 256));
  EXPECT_THAT(npy_values(npy_file("<u2", "2L,", "\xff\xfe\1\0"s), DataType::int32), ElementsAre(0xfeff, 1));
  EXPECT_THAT(npy_values(npy_file(">f8", "", "\xc0\4\0\0\0\0\0\0"s)), ElementsAre(-2.5));
  EXPECT_THAT(npy_values(npy_file("<f2", "1,", "\0\x42"s), DataType::int64), ElementsAre(3));
  EXPECT_THAT(npy_values(npy_file("|b1", "2,", "\1\0"s), DataType::boolean), ElementsAre(1, 0));
  EXPECT_THAT(npy_values(npy_file("|u1", "2, 1, 3", "\1\4\2\5\3\6", "True")), ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(Npy, RefusesWhatWouldChangeOrIsBroken) {
  EXPECT_ERROR(npy_values(npy_file("<f2", "1,", "\0\x38"s), DataType::int32), type_mismatch, "0.5", "int32");
  EXPECT_ERROR(npy_values(npy_file("|i1", "1,", "\xff"), DataType::uint8), type_mismatch, "-1", "uint8");
  EXPECT_ERROR(npy_values(npy_file("<i4", "1,", "\0\0\2\0"s), DataType::float16), type_mismatch, "131072");
  EXPECT_ERROR(npy_values(npy_file("|O", "1,", "")), bad_file, "dtype is \"|O\"");
  EXPECT_ERROR(npy_values(npy_file("<f4", "1000000000,", "1234")), bad_file, "truncated", "1 of the 1000000000");
  EXPECT_ERROR(npy_values(npy_file("<f4", "one,", "1234")), bad_file, "shape");
  EXPECT_ERROR(npy_values(npy_file("<f4", "1,", "").substr(0, 20)), bad_file, "truncated");
}

TEST(Npy, WritesWhatNumpyDoes) {
  const Folder folder;
  cli::save_npy(Tensor::constant({2}, {std::int8_t{-1}, std::int8_t{2}}), folder / "a.npy");
  const std::string header = "{'descr': '|i1', 'fortran_order': False, 'shape': (2,), }";
  EXPECT_EQ(read_file(folder / "a.npy", 999),
            "\x93NUMPY\1\0\x76\0"s + header + std::string(117 - header.size(), ' ') + "\n\xff\2");
  EXPECT_ERROR(cli::save_npy(full({}, 1), folder / "absent/a.npy"), bad_file, "absent/a.npy", "cannot be written");
}

TEST(Labels, ComeFromAnyLineEnding) {
  for (const char* text : {"cat\n\nsea lion\n",
                           "\xef\xbb\xbf"
                           "cat\r\n\r\nsea lion \r\n\r\n",
                           "cat\r\rsea lion"}) {
    EXPECT_THAT(cli::parse_labels(text), ElementsAre("cat", "", "sea lion"));
  }
  EXPECT_ERROR(cli::parse_labels("\xff\xfe"
                                 "c\0a\0t\0"s),
               bad_file, "UTF-16");
  EXPECT_ERROR(cli::parse_labels("\n"), bad_file, "no labels");
}

TEST(Labels, RankLogitsAndProbabilities) {
  const Names labels{"a", "b"};
  EXPECT_EQ(cli::top_classes({full({3}, 0), Tensor::constant({1, 2, 1}, {0.1F, 0.7F})}, labels, 1),
            "  70.0%     1  b\n");
  EXPECT_EQ(cli::top_classes({Tensor::constant({2}, {2.F, 2.F})}, labels, 5), "  50.0%     0  a\n  50.0%     1  b\n");
  EXPECT_ERROR(cli::top_classes({full({1, 3}, 0)}, labels, 1), shape_mismatch, "2 labels", "[1, 3]");
}

/// The files are 32x16: red and green above, blue and white below. Pillow wrote them.
std::string photo_file(const std::string& name) { return read_file(GLTENSOR_TEST_PHOTOS "/" + name, 9999); }

TEST(Photo, IsTheSameHoweverItWasSaved) {
  const Array expected = Array::make({1, 3, 16, 32}, DataType::float32, [](const Index& at) {
    const std::int64_t quarter = at[2] / 8 * 2 + at[3] / 16;
    return quarter == 3 || quarter == at[1];
  });
  Names names{"plain.png", "palette.png", "alpha.png", "progressive.jpg", "cmyk.jpg", "orientation6.jpg"};
  for (int i = 2; i <= 8; ++i) names.push_back("orientation" + std::to_string(i) + ".png");
  for (const std::string& name : names) {
    EXPECT_TRUE(
        agree(Array::of(cli::decode_photo(context(), photo_file(name))), expected, name.ends_with("jpg") ? 0.01 : 1e-6))
        << name;
  }
  EXPECT_NEAR(Array::of(cli::decode_photo(context(), photo_file("grey16.png"))).largest(), 1000.0 / 65535, 1e-7);
}

TEST(Photo, FindsTheOrientationAfterAnySegment) {
  for (char marker = '\xe0'; marker != '\xf0'; ++marker) {
    const std::string segment = "\xff"s + marker + "\0\x0c"s + "some other";
    EXPECT_EQ(cli::orientation_of(photo_file("orientation6.jpg").insert(2, segment)), 6) << "APP" << (marker & 15);
  }
}

TEST(Photo, RefusesWhatIsCutShortOrTooLarge) {
  for (const char* name : {"plain.png", "progressive.jpg", "orientation6.jpg"}) {
    const std::string bytes = photo_file(name);
    EXPECT_ERROR(cli::decode_photo(context(), bytes.substr(0, bytes.size() - 20)), bad_file, "truncated") << name;
  }
  EXPECT_ERROR(cli::decode_photo(context(), photo_file("plain.png").replace(16, 8, "\0\0\x40\0\0\0\x40\0"s)),
               limit_exceeded, "16384x16384");
  EXPECT_ERROR(cli::decode_photo(context(), "RIFF1234WEBPVP8"), bad_file, "WebP");
}

TensorInfo input_like(const Index& sizes, DataType type = DataType::float32) {
  TensorInfo info{"x", type, std::vector<Dimension>()};
  for (const std::int64_t size : sizes) info.dimensions->push_back({size < 0 ? std::nullopt : std::optional(size)});
  return info;
}

TEST(Photo, FitsAModelsInput) {
  const Tensor image = broadcast_to(Tensor::constant({3, 1, 1}, {1.F, 0.2F, 0.F}), {1, 3, 8, 16});
  const auto fitted = [&](const TensorInfo& input, const PictureOptions& options = {}) {
    return Array::of(image_to_input(image, input, options));
  };
  const PictureOptions caffe{.mean = {1, 2, 3}, .bgr = true};
  EXPECT_TRUE(agree(fitted(input_like({-1, 3, 1, 1}), caffe), floats({1, 3, 1, 1}, {-1, 49, 252}), 1e-4));
  EXPECT_TRUE(agree(fitted(input_like({1, 1, 1, 1})), floats({1, 1, 1, 1}, {0.299 + 0.587 * 0.2}), 1e-6));
  EXPECT_TRUE(
      agree(fitted(input_like({2, 1, 3}, DataType::uint8)), {{2, 1, 3}, DataType::uint8, {255, 51, 0, 255, 51, 0}}, 0));
  EXPECT_EQ(fitted(input_like({2, 3, -1, -1})).shape, (Shape{2, 3, 8, 16}));
  EXPECT_EQ(fitted(input_like({-1, 24, -1, 3})).shape, (Shape{1, 24, 48, 3}));
  EXPECT_EQ(fitted(input_like({1, -1, -1, -1}), {.width = 6, .height = 5}).shape, (Shape{1, 3, 5, 6}));
  EXPECT_EQ(fitted(input_like({1, 3, 8, 8}), {.fit = Fit::crop}).at({0, 0, 0, 0}), 1);
  EXPECT_EQ(fitted(input_like({1, 3, 8, 8}), {.fit = Fit::pad}).at({0, 0, 0, 0}), 0);
  EXPECT_ERROR(fitted(input_like({1, 8, 8, 8})), shape_mismatch, "does not take a picture");
  EXPECT_ERROR(fitted(input_like({1, 3, 8, 8}), {.width = 6, .height = 5}), shape_mismatch, "the size is 6x5");
  EXPECT_ERROR(fitted(input_like({1, 1, 8, 8}), caffe), invalid_argument, "the mean has 3 values");

  const auto pixels_of = [&](const Tensor& output, const std::vector<float>& range) {
    return cli::levels_of(cli::output_image(output, 3, caffe, range));
  };
  const Tensor normalized = image_to_input(image, input_like({1, 8, 8, 3}), caffe);
  EXPECT_THAT(slice(reshape(pixels_of(normalized, {}), -1), {.stop = 3}).read<std::uint8_t>(), ElementsAre(255, 51, 0));
  EXPECT_EQ(pixels_of(full({1, 8, 8}, 0.2), {}).read<std::uint8_t>()[0], 51);
  EXPECT_EQ(pixels_of(full({8, 8}, 1), {-1, 9}).read<std::uint8_t>()[0], 51);
  EXPECT_FALSE(cli::is_like_an_image({1, 4420, 4}));
}

}  // namespace
}  // namespace gltensor::test
