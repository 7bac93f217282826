#include "model/precision_file.h"

#include <map>
#include <utility>

#include "core/files.h"
#include "core/format.h"
#include "core/lines.h"

namespace gltensor {
namespace {

constexpr std::string_view kKind = "gltensor precision ";
constexpr std::string_view kVersion = "1";

}  // namespace

model::LayerSet model::parse_precision_file(std::string_view bytes, const Network& network) {
  std::map<std::string_view, bool> is_listed;
  for (const Layer& layer : network.layers) is_listed[layer.label] = false;
  const auto refuse = [&] {
    refuse_known_formats(bytes, "a precision file");
    fail(ErrorCode::bad_file, "it is not a precision file, whose first line is \"{}{}\"", kKind, kVersion);
  };
  int number = 0;
  bool has_header = false;
  for_each_line(bytes, [&](std::string_view line) {
    ++number;
    if (line.empty() || line.starts_with('#')) return;
    if (!std::exchange(has_header, true)) {
      if (!line.starts_with(kKind)) refuse();
      if (line.substr(kKind.size()) == kVersion) return;
      fail(ErrorCode::bad_file, "its version is {}, and this gltensor reads {}", escaped(line.substr(kKind.size())),
           kVersion);
    }
    const auto found = is_listed.find(line);
    if (found == is_listed.end())
      fail(ErrorCode::unknown_name, "line {}: the model has no layer {}", number, escaped(line));
    found->second = true;
  });
  if (!has_header) refuse();
  LayerSet layers;
  for (const Layer& layer : network.layers) layers.push_back(is_listed[layer.label]);
  return layers;
}

model::LayerSet model::load_precision_file(const std::filesystem::path& file, const Network& network) {
  constexpr std::uint64_t kLargestFile = 64 << 20;
  return blame(file.string(), [&] { return parse_precision_file(read_file(file, kLargestFile), network); });
}

void Calibration::save(const std::filesystem::path& file) const {
  std::string lines = text("{}{}\n# These layers stay in float32, and the rest use halves.\n", kKind, kVersion);
  for (const std::string& layer : fp32_layers) lines += layer + '\n';
  blame(file.string(), [&] { write_file(file, {lines}); });
}

}  // namespace gltensor
