// The keys and values of entries in the cache folder that only this build reads.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace gltensor {

/// A digest of the sources that write shader text. With it in a key, no other build's text is taken for ours.
std::string_view generator_digest();

/// Two lists of parts of the same types have the same bytes only if they are equal.
class EntryWriter {
 public:
  template <class... Parts>
  EntryWriter& add(const Parts&... parts) {
    (add_part(parts), ...);
    return *this;
  }
  [[nodiscard]] std::string take() { return std::move(bytes_); }

 private:
  void add_number(std::int64_t number);
  template <class Part>
  void add_part(const Part& part) {
    if constexpr (std::is_integral_v<Part> || std::is_enum_v<Part>) {
      add_number(static_cast<std::int64_t>(part));
    } else if constexpr (std::is_convertible_v<Part, std::string_view>) {
      add(std::string_view(part).size()).bytes_ += part;
    } else if constexpr (requires { part.has_value(); }) {
      part ? add(true, *part) : add(false);
    } else {
      add(part.end() - part.begin());
      for (const auto& element : part) add(element);
    }
  }

  std::string bytes_;
};

/// Reads them back, in the same order. Past the end all is zero or empty.
class EntryReader {
 public:
  explicit EntryReader(std::string_view bytes) : rest_(bytes) {}

  template <class... Parts>
  void read(Parts&... parts) {
    (read_part(parts), ...);
  }
  /// Of a list, which has at least a byte for each element.
  std::size_t length();

 private:
  std::int64_t number();
  void read_part(std::string& part);
  template <class Part>
  void read_part(Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      part = static_cast<Part>(number());
    } else {
      part.resize(length());
      for (auto&& element : part) element = static_cast<typename Part::value_type>(number());
    }
  }

  std::string_view rest_;
};

}  // namespace gltensor
