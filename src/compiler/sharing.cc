#include "compiler/sharing.h"

#include <charconv>
#include <map>
#include <unordered_map>

#include "compiler/statements.h"
#include "core/integers.h"

namespace gltensor::compiler {
namespace {

// It may hold a user's GLSL, and has no marks.
constexpr const char* kDeclarations = "DECLARATIONS";
// Each takes a register for as long as it is needed.
constexpr std::size_t kMostSizes = 48;

/// `code` with `replace(value)` for each marked integer.
template <class Replace>
std::string with_marks(std::string_view code, const Replace& replace) {
  std::string result;
  for (std::size_t mark = code.find('#'); mark != std::string_view::npos; mark = code.find('#')) {
    std::int64_t value = 0;
    const char* end = std::from_chars(&code[mark] + 1, code.data() + code.size(), value).ptr;
    result.append(code.substr(0, mark)).append(replace(value));
    code.remove_prefix(end - code.data());
  }
  return result.append(code);
}

struct Member {
  Kernel* kernel;
  std::vector<std::int64_t> numbers{};
};

void fill(Kernel& kernel, const std::vector<std::string>& spellings, const std::string& sizes) {
  auto next = spellings.begin();
  for (auto& [tag, code] : kernel.tags) {
    if (tag != kDeclarations) code = with_marks(code, [&](std::int64_t /*value*/) { return *next++; });
  }
  kernel.tags["SIZES"] = sizes;
  kernel.constants.resize(round_up(count_of(kernel.constants), kLanes));
  kernel.shader.constant_vectors = count_of(kernel.constants) / kLanes;
}

void share(std::span<const Member> group) {
  std::map<std::vector<std::int64_t>, std::size_t> slots;
  std::vector<std::string> spellings;
  for (std::size_t mark = 0; mark < group[0].numbers.size(); ++mark) {
    std::vector<std::int64_t> values;
    for (const Member& member : group) values.push_back(member.numbers[mark]);
    if (std::count(values.begin(), values.end(), values[0]) == std::ssize(values)) {
      spellings.push_back(values[0] < 0 ? text("({})", values[0]) : text("{}", values[0]));
    } else {
      spellings.push_back(text("size{}", slots.try_emplace(values, slots.size()).first->second));
    }
  }
  if (slots.size() > kMostSizes) {
    share(group.first(group.size() / 2));
    return share(group.subspan(group.size() / 2));
  }

  const std::size_t first = group[0].kernel->constants.size();
  std::string sizes;
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    sizes += text("int size{} = int({});\n", slot, constant_name(first + slot));
  }
  for (std::size_t i = 0; i < group.size(); ++i) {
    Kernel& kernel = *group[i].kernel;
    kernel.constants.resize(first + slots.size());
    for (const auto& [values, slot] : slots) kernel.constants[first + slot] = static_cast<unsigned>(values[i]);
    fill(kernel, spellings, sizes);
  }
}

}  // namespace

void share_programs(std::span<Kernel> kernels) {
  std::unordered_map<std::string, std::vector<Member>> groups;
  for (Kernel& kernel : kernels) {
    Member member{&kernel};
    const auto collect = [&](std::int64_t value) {
      member.numbers.push_back(value);
      return "#";
    };
    std::string skeleton = kernel.shader.key();
    for (const auto& [tag, code] : kernel.tags)
      skeleton += (tag == kDeclarations ? code : with_marks(code, collect)) + '$';
    groups[skeleton].push_back(std::move(member));
  }
  for (const auto& group : groups) share(group.second);
}

}  // namespace gltensor::compiler
