// The small formats: .npy, labels, precision files, and the way to a PNG's EXIF.
#include "cli/labels.h"
#include "cli/npy.h"
#include "cli/photo.h"
#include "model/precision_file.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace gltensor;
  const std::string_view bytes(data, size);
  try {
    if (bytes.starts_with(cli::kNpyMagic)) {
      cli::decode_npy(bytes, static_cast<DataType>(size % (static_cast<int>(DataType::int16) + 1)));
    } else if (cli::is_photo(bytes)) {
      cli::orientation_of(bytes);
    } else if (bytes.find("gltensor") != std::string_view::npos) {
      model::Network network;
      network.layers.emplace_back().label = "MatMul \"spread\"";
      model::parse_precision_file(bytes, network);
    } else {
      cli::parse_labels(bytes);
    }
  } catch (const Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
