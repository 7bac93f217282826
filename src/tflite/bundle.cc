// MediaPipe's .task files: zip archives of models, and of other such archives.
#include <algorithm>

#include "core/files.h"
#include "core/format.h"
#include "gltensor/tflite/format.h"
#include "tflite/archive.h"
#include "tflite/loading.h"

namespace gltensor::tflite {
namespace {

struct Bundled {
  std::string path;
  std::optional<std::string_view> bytes;
};

void list_models(std::string_view bytes, const std::string& folder, int depth, Allowance& members,
                 std::vector<Bundled>& found) {
  constexpr int kDeepest = 4;
  for (const Member& member : members_of(bytes)) {
    members.spend();
    const std::string path = folder + std::string(member.name);
    const bool is_bundle = member.name.ends_with(".task");
    if (is_bundle && member.bytes && depth < kDeepest) {
      list_models(*member.bytes, path + '/', depth + 1, members, found);
    } else if (member.bytes ? is_model(*member.bytes) : is_bundle || member.name.ends_with(".tflite")) {
      found.push_back({path, member.bytes});
    }
  }
}

std::vector<Bundled> models_in(std::string_view bytes) {
  constexpr std::int64_t kMostMembers = 1024;
  // MediaPipe puts two zeros in front, to align the first member.
  if (!bytes.substr(std::min(bytes.find_first_not_of('\0'), bytes.size())).starts_with("PK\3\4")) return {};
  if (members_of(bytes).empty() && bytes.starts_with('\0'))
    fail(ErrorCode::bad_file, "its zip archive is truncated or corrupt");
  Allowance members(kMostMembers, "members of a bundle");
  std::vector<Bundled> found;
  list_models(bytes, "", 0, members, found);
  return found;
}

}  // namespace

std::optional<std::string_view> model_in(std::string_view bytes, std::string_view member) {
  if (is_model(bytes) && member.empty()) return bytes;
  const std::vector<Bundled> models = models_in(bytes);
  if (models.empty() && member.empty()) return std::nullopt;
  if (models.empty())
    fail(ErrorCode::unknown_name, "it is no bundle of models, so it has no member {}", in_quotes(member));
  std::vector<std::string> names;
  for (const Bundled& candidate : models) {
    names.push_back(in_quotes(candidate.path));
    if (member.empty() ? models.size() > 1 : candidate.path != member) continue;
    if (!candidate.bytes)
      fail(ErrorCode::unsupported, "its member {} is compressed; unpack it, or store it with \"zip -0\"", names.back());
    return candidate.bytes;
  }
  if (member.empty())
    fail(ErrorCode::invalid_argument, "it is a bundle of several models, so name one member: {}", join(names));
  fail(ErrorCode::unknown_name, "the bundle has no member {}; it has {}", in_quotes(member), join(names));
}

}  // namespace gltensor::tflite

std::vector<std::string> gltensor::bundled_models(const std::filesystem::path& file) {
  return blame(file.string(), [&] {
    const std::string bytes = read_file(file, model::Limits().file_bytes);
    std::vector<std::string> names;
    for (const tflite::Bundled& found : tflite::models_in(bytes)) names.push_back(found.path);
    return names;
  });
}
