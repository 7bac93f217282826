// The .cube format, as Adobe's specification has it and as DaVinci Resolve extends it.

// In a namespace of ours, so that a host's own fast_float of any version links beside it.
#define fast_float gltensor::fast_float  // NOLINT(bugprone-macro-parentheses)
#include <fast_float/fast_float.h>
#undef fast_float

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "core/files.h"
#include "core/format.h"
#include "core/lines.h"
#include "gltensor/runtime/lookup.h"

namespace gltensor {
namespace {

constexpr std::string_view kBlanks = " \t\v\f";

/// Takes a word off the front of `words`, and says whether it is a finite number. The host's locale has no part in it.
bool take_number(std::string_view& words, float& value) {
  words.remove_prefix(std::min(words.find_first_not_of(kBlanks), words.size()));
  std::string_view word = words.substr(0, words.find_first_of(kBlanks));
  words.remove_prefix(word.size());
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  // As a double, so that a number too small for a float is zero and not an error.
  double exact = 0;
  const auto [end, error] = fast_float::from_chars(word.data(), word.data() + word.size(), exact);
  value = static_cast<float>(exact);
  return error == std::errc() && end == word.data() + word.size() && std::isfinite(value);
}

class CubeReader {
 public:
  ColorGrade read(std::string_view text) {
    for_each_line(text, [&](std::string_view line) {
      ++line_;
      if (line.empty() || line[0] == '#') return;
      if (line[0] >= 'A' && line[0] <= 'Z') return read_keyword(line);
      read_entry(line);
    });
    if (line_ == 0) fail(ErrorCode::bad_file, "the file is empty");
    if (entries() == 0) refuse("the file ends with no LUT_1D_SIZE or LUT_3D_SIZE");
    if (std::ssize(values_) < entries() * 3)
      refuse("the file ends after {} of its {} entries", values_.size() / 3, entries());
    undo_video_ranges();
    const std::span<const float> values(values_);
    if (points_ > 0) grade_.curves = Tensor::constant({points_, 3}, values.first(points_ * 3));
    if (side_ > 0) grade_.table = Tensor::constant({side_, side_, side_, 3}, values.subspan(points_ * 3));
    return std::move(grade_);
  }

 private:
  template <class... Args>
  [[noreturn]] void refuse(Pattern<Args...> pattern, const Args&... arguments) const {
    fail(ErrorCode::bad_file, "line {}: {}", line_, text<Args...>(pattern, arguments...));
  }

  [[nodiscard]] std::int64_t entries() const { return points_ + side_ * side_ * side_; }

  template <std::size_t kCount>
  std::array<float, kCount> numbers(std::string_view words) {
    std::string_view rest = words.substr(0, words.find('#'));
    std::array<float, kCount> found{};
    const auto take = [&](float& value) { return take_number(rest, value); };
    if (!std::all_of(found.begin(), found.end(), take) || rest.find_first_not_of(kBlanks) != std::string_view::npos) {
      refuse("{} is not {} number(s), with points for decimals and blanks between them", in_quotes(words), kCount);
    }
    return found;
  }

  std::int64_t read_size(std::string_view words, int most) {
    const float size = numbers<1>(words)[0];
    if (size < 2 || size != std::floor(size)) refuse("the size is {}; it must be a whole number from 2", size);
    if (size > static_cast<float>(most))
      fail(ErrorCode::limit_exceeded, "line {}: the size is {}; the limit is {}", line_, size, most);
    return static_cast<std::int64_t>(size);
  }

  void read_range(std::string_view words, ColorDomain& domain) {
    const std::array<float, 2> ends = numbers<2>(words);
    domain.low.fill(ends[0]);
    domain.high.fill(ends[1]);
    domain_line_ = line_;
  }

  void read_keyword(std::string_view line) {
    const std::string keyword(line.substr(0, line.find_first_of(" \t")));
    const std::string_view rest = line.substr(std::min(line.find_first_not_of(" \t", keyword.size()), line.size()));
    if (!values_.empty()) refuse("{} stands among the entries, which are three numbers each", in_quotes(keyword));
    if (!seen_.insert(keyword).second) refuse("{} is given twice", keyword);
    if (keyword == "TITLE") {
      grade_.title = rest.starts_with('"') ? rest.substr(1, rest.rfind('"') - 1) : rest;
    } else if (keyword == "LUT_1D_SIZE") {
      points_ = read_size(rest, 65536);
    } else if (keyword == "LUT_3D_SIZE") {
      side_ = read_size(rest, 256);
    } else if (keyword == "DOMAIN_MIN" || keyword == "DOMAIN_MAX") {
      (keyword == "DOMAIN_MIN" ? domain_.low : domain_.high) = numbers<3>(rest);
      domain_line_ = line_;
    } else if (keyword == "LUT_1D_INPUT_RANGE") {
      read_range(rest, grade_.curves_domain);
    } else if (keyword == "LUT_3D_INPUT_RANGE") {
      read_range(rest, grade_.table_domain);
    } else if (keyword != "LUT_IN_VIDEO_RANGE" && keyword != "LUT_OUT_VIDEO_RANGE") {
      refuse("{} is not a keyword that gltensor knows", in_quotes(keyword));
    }
  }

  /// A domain belongs to the table that the picture meets first.
  void assign_domains() {
    if (seen_.count("DOMAIN_MIN") + seen_.count("DOMAIN_MAX") > 0)
      (points_ > 0 ? grade_.curves_domain : grade_.table_domain) = domain_;
    for (const ColorDomain& domain : {grade_.curves_domain, grade_.table_domain}) {
      if (std::equal(domain.low.begin(), domain.low.end(), domain.high.begin(), std::less<>())) continue;
      line_ = domain_line_;
      refuse("the domain runs from {} to {}; it must rise", join(domain.low, " "), join(domain.high, " "));
    }
  }

  /// Such a table has black at 64 and white at 940, of 1023. It becomes one for pictures that run from 0 to 1.
  void undo_video_ranges() {
    const auto expand = [](float& level) { level = (level * 1023 - 64) / 876; };
    if (seen_.count("LUT_IN_VIDEO_RANGE") != 0) {
      ColorDomain& first = points_ > 0 ? grade_.curves_domain : grade_.table_domain;
      std::for_each(first.low.begin(), first.low.end(), expand);
      std::for_each(first.high.begin(), first.high.end(), expand);
    }
    if (seen_.count("LUT_OUT_VIDEO_RANGE") != 0)
      std::for_each(values_.begin() + (side_ > 0 ? points_ * 3 : 0), values_.end(), expand);
  }

  void read_entry(std::string_view line) {
    const std::array<float, 3> color = numbers<3>(line);
    if (entries() == 0) refuse("an entry comes before LUT_1D_SIZE or LUT_3D_SIZE");
    if (std::ssize(values_) == entries() * 3)
      refuse("there are more than the {} entries that the size gives", entries());
    if (values_.empty()) assign_domains();
    values_.insert(values_.end(), color.begin(), color.end());
  }

  std::size_t line_ = 0;
  std::size_t domain_line_ = 0;
  std::set<std::string> seen_;
  std::int64_t points_ = 0;
  std::int64_t side_ = 0;
  ColorDomain domain_;
  std::vector<float> values_;
  ColorGrade grade_;
};

}  // namespace

ColorGrade parse_cube(std::string_view text) { return CubeReader().read(text); }

ColorGrade load_cube(const std::filesystem::path& file) {
  constexpr std::uint64_t kLargestFile = std::uint64_t{1} << 30;
  return blame(file.string(), [&] { return parse_cube(read_file(file, kLargestFile)); });
}

}  // namespace gltensor
