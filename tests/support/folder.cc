#include "support/folder.h"

#include <cstdlib>

#include "core/files.h"

namespace gltensor::test {

Folder::Folder() {
  std::string pattern = std::filesystem::temp_directory_path() / "gltensor-XXXXXX";
  if (!mkdtemp(pattern.data())) throw std::runtime_error("no temporary folder can be made");
  path_ = pattern;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Folder::write(const std::string& name, std::string_view bytes) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  write_file(path_ / name, {bytes});
  return path_ / name;
}

}  // namespace gltensor::test
