// Runs a filter with four targets and a bank of convolutions over a photo, and lays the results out on one sheet.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <numbers>

#include "files.h"

namespace gallery {
namespace {

using namespace gltensor;

constexpr int kTile = 384;
constexpr int kColumns = 4;
constexpr int kMargin = 12;
constexpr int kCaption = 28;
constexpr int kRadius = 3;

constexpr const char* kScene = R"(#version 300 es
in vec2 v_texCoord;
TEXTURE_OUTPUT(0, colour);

float below(float distance) { return 1.0 - smoothstep(-0.003, 0.003, distance); }

void main() {
  vec2 p = v_texCoord;
  vec3 scene = mix(vec3(0.15, 0.3, 0.65), vec3(1.0, 0.65, 0.35), p.y * 1.5);
  vec2 from_sun = (p - vec2(0.68, 0.36)) * vec2(4.0 / 3.0, 1.0);
  scene += 0.08 * step(0.0, sin(atan(from_sun.y, from_sun.x) * 14.0));
  scene = mix(scene, vec3(1.0, 0.95, 0.6), below(length(from_sun) - 0.12));
  for (float hill = 0.0; hill < 3.0; ++hill) {
    float ridge = 0.52 + 0.11 * hill + 0.06 * sin(p.x * (9.0 - 2.0 * hill) + hill * 2.0) + 0.015 * sin(p.x * 37.0 + hill);
    scene = mix(scene, mix(vec3(0.45, 0.35, 0.55), vec3(0.1, 0.4, 0.25), hill / 2.0), below(ridge - p.y));
  }
  vec2 cell = floor(vec2((p.x - 0.5) * 3.0, 2.0) / (p.y - 0.6));
  scene = mix(scene, mod(cell.x + cell.y, 2.0) > 0.5 ? vec3(0.9) : vec3(0.7, 0.15, 0.15), below(0.84 - p.y));
  colour = TEXTURE_STORE(vec4(scene, 1.0));
})";

constexpr const char* kLooks = R"(#version 300 es
in vec2 v_texCoord;
TEXTURE_INPUT(photo);
TEXTURE_OUTPUT(0, sepia);
TEXTURE_OUTPUT(1, poster);
TEXTURE_OUTPUT(2, thermal);
TEXTURE_OUTPUT(3, swirl);

void main() {
  vec3 colour = TEXTURE_LOAD(photo, ivec2(gl_FragCoord.xy)).rgb;
  float luma = dot(colour, vec3(0.299, 0.587, 0.114));
  vec2 offset = v_texCoord - 0.5;
  sepia = TEXTURE_STORE(vec4(luma * vec3(1.15, 0.95, 0.7) * (1.05 - 1.4 * dot(offset, offset)), 1.0));
  poster = TEXTURE_STORE(vec4(round(colour * $(STEPS)) / $(STEPS), 1.0));
  thermal = TEXTURE_STORE(vec4(1.5 - abs(4.0 * luma - vec3(3.0, 2.0, 1.0)), 1.0));
  float angle = 1.5 * (1.0 - smoothstep(0.0, 0.5, length(offset)));
  swirl = TEXTURE_STORE(TEXTURE_SAMPLE(photo, 0.5 + mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * offset));
})";

constexpr const char* kPaste = R"(#version 300 es
in vec2 v_texCoord;
TEXTURE_INPUT(tile);
TEXTURE_OUTPUT(0, sheet);
void main() { sheet = TEXTURE_STORE(TEXTURE_SAMPLE(tile, v_texCoord)); })";

struct Kernel {
  const char* name;
  bool grey;  ///< Works on brightness, and shows zero as middle grey.
  double (*weight)(double x, double y);
};

double bell(double x, double y, double sigma) {
  return std::exp(-(x * x + y * y) / (2 * sigma * sigma)) / (2 * std::numbers::pi * sigma * sigma);
}

constexpr std::array<Kernel, 7> kBank{{
    {"blur", false, [](double x, double y) { return bell(x, y, 2) / bell(0, 0, 2) / 21.41; }},
    {"motion blur", false, [](double x, double y) { return x == y ? 1.0 / 7 : 0; }},
    {"sharpen", false, [](double x, double y) { return (x == 0 && y == 0 ? 3 : 0) - 2 * bell(x, y, 1); }},
    {"vertical edges", true, [](double x, double y) { return 4 * x * bell(x, y, 0.8); }},
    {"horizontal edges", true, [](double x, double y) { return 4 * y * bell(x, y, 0.8); }},
    {"detail", true, [](double x, double y) { return 8 * (bell(x, y, 0.7) - bell(x, y, 1.1)); }},
    {"diagonal Gabor", true, [](double x, double y) { return 6 * std::sin(x + y) * bell(x, y, 1.5); }},
}};

/// One convolution with three output channels for each kernel, as a picture for each.
std::vector<Tensor> convolution_bank(const Tensor& image) {
  std::vector<float> weights;
  std::vector<float> bias;
  for (const Kernel& kernel : kBank) {
    for (int out = 0; out < 3; ++out) {
      bias.push_back(kernel.grey ? 0.5F : 0);
      for (int in = 0; in < 3; ++in) {
        const double share = kernel.grey ? 1.0 / 3 : (in == out ? 1 : 0);
        for (int y = -kRadius; y <= kRadius; ++y) {
          for (int x = -kRadius; x <= kRadius; ++x) weights.push_back(static_cast<float>(share * kernel.weight(x, y)));
        }
      }
    }
  }
  const auto channels = static_cast<std::int64_t>(bias.size());
  const Tensor padded = pad(image, {0, 0, kRadius, kRadius}, {0, 0, kRadius, kRadius}, {Border::edge});
  const Tensor all = conv2d(padded, Tensor::constant({channels, 3, 2 * kRadius + 1, 2 * kRadius + 1}, weights),
                            Tensor::constant({channels}, bias));
  std::vector<Tensor> pictures = split(all, std::vector<int>(kBank.size(), 3), 1);
  for (Tensor& picture : pictures) picture = to_pixels(picture);
  return pictures;
}

GLPlainTexture source_picture(GLContext& context, const std::string& path) {
  const TextureOptions smooth{.filter = TextureFilter::linear};
  if (path.empty()) {
    GLPlainTexture scene(context, GLTexture::UI8, kTile, kTile * 3 / 4, smooth);
    GLFilter(context, "scene", kScene).run({}, {scene});
    return scene;
  }
  const Tensor photo = load_photo(context, path);
  const std::int64_t longest = std::max(photo.shape()[2], photo.shape()[3]);
  const auto fitted = [&](int axis) {
    return static_cast<int>(std::max<std::int64_t>(photo.shape()[axis] * kTile / longest, 1));
  };
  GLPlainTexture texture(context, GLTexture::UI8, fitted(3), fitted(2), smooth);
  to_image(resize(photo, {texture.height(), texture.width()}, {.antialias = true}), texture);
  return texture;
}

/// Prints the time of a first run, which compiles, and the best of a few more.
template <class Work>
void report(GLContext& context, const char* name, const Work& work) {
  std::array<double, 6> times{};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    context.finish();
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::cout << std::fixed << std::setprecision(2) << name << *std::min_element(times.begin() + 1, times.end())
            << " ms (first run " << times[0] << " ms)\n";
}

void write_sheet(GLContext& context, const std::vector<GLPlainTexture>& tiles, const std::vector<std::string>& names,
                 const std::string& path) {
  const int rows = (static_cast<int>(tiles.size()) + kColumns - 1) / kColumns;
  const int row_height = tiles[0].height() + kCaption + kMargin;
  GLPlainTexture sheet(context, GLTexture::UI8, kMargin + kColumns * (kTile + kMargin), kMargin + rows * row_height);
  sheet.clear({0.1F, 0.1F, 0.12F, 1});
  GLFilter paste(context, "paste", kPaste);
  std::vector<Label> labels;
  for (int i = 0; const GLPlainTexture& tile : tiles) {
    const Rect place{kMargin + i % kColumns * (kTile + kMargin), kMargin + i / kColumns * row_height, tile.width(),
                     tile.height()};
    paste.run({{"tile", tile}}, {sheet}, {.region = place});
    labels.push_back({names[i++], place.x, place.y + place.height + 7});
  }
  save_sheet(sheet, labels, path);
}

void run(const std::string& photo_path, const std::string& sheet_path) {
  GLContext context;
  const GLContext::Scope scope(context);
  std::cout << "renderer:           " << context.capabilities().renderer << '\n';

  std::vector<std::string> names{"original", "filter: sepia", "filter: poster", "filter: thermal", "filter: swirl"};
  for (const Kernel& kernel : kBank) names.push_back(std::string("conv2d: ") + kernel.name);
  std::vector<GLPlainTexture> tiles;
  tiles.push_back(source_picture(context, photo_path));
  while (tiles.size() < names.size()) tiles.emplace_back(context, GLTexture::UI8, tiles[0].width(), tiles[0].height());
  const auto first_of_bank = tiles.end() - kBank.size();
  std::cout << "picture:            " << tiles[0].width() << 'x' << tiles[0].height() << '\n';

  GLFilter looks(context, "looks", kLooks, {{"STEPS", "3.0"}});
  report(context, "four-target filter: ", [&] {
    looks.run({{"photo", tiles[0]}}, {tiles.begin() + 1, first_of_bank});
  });

  const Tensor photo = Tensor::from_texture(tiles[0]);
  const Tensor input = Tensor::input(context, photo.shape(), DataType::uint8);
  Plan bank = compile({input}, convolution_bank(from_pixels(input)), {.precision = Precision::fp16});
  report(context, "7x7 conv, 3 to 21:  ", [&] { bank.run({photo}, {first_of_bank, tiles.end()}); });

  write_sheet(context, tiles, names, sheet_path);
  std::cout << "wrote " << sheet_path << '\n';
}

}  // namespace
}  // namespace gallery

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: gltensor_gallery PHOTO OUT.png\nWith an empty PHOTO it draws a picture of its own.\n";
    return 2;
  }
  gallery::run(argv[1], argv[2]);
} catch (const std::exception& error) {
  std::cerr << "gallery: " << error.what() << '\n';
  return 1;
}
