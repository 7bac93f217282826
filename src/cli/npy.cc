#include "cli/npy.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <optional>

#include "cli/values.h"
#include "core/files.h"
#include "core/format.h"
#include "core/integers.h"

namespace gltensor::cli {
namespace {

struct NpyHeader {
  char kind = 0;  ///< Of "fiub".
  std::size_t width = 0;
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;
};

[[noreturn]] void refuse_header(std::string_view what) { fail(ErrorCode::bad_file, "its header is corrupt: {}", what); }

std::uint64_t unsigned_from(std::string_view bytes, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

/// The text from the value of `key` on, in the header's Python dictionary.
std::string_view value_after(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', std::min(header.find(key), header.size()));
  const std::size_t start = colon == std::string_view::npos ? colon : header.find_first_not_of(' ', colon + 1);
  if (start == std::string_view::npos) refuse_header(text("it has no {}", key));
  return header.substr(start);
}

void read_dtype(std::string_view value, NpyHeader& header) {
  const std::string_view dtype = value.substr(1, value.find(value[0], 1) - 1);
  const std::string_view code = dtype.substr(std::min(dtype.find_first_not_of("<>|="), dtype.size()));
  constexpr std::array<std::string_view, 12> kReal{"f2", "f4", "f8", "i1", "i2", "i4",
                                                   "i8", "u1", "u2", "u4", "u8", "b1"};
  if (std::count(kReal.begin(), kReal.end(), code) == 0) {
    fail(ErrorCode::bad_file, "its dtype is {}; it must be a float, an integer or bool",
         value[0] == '[' ? "a record" : in_quotes(dtype));
  }
  header.kind = code[0];
  header.width = code[1] - '0';
  header.big_endian = dtype[0] == '>';
}

Shape read_shape(std::string_view value) {
  const std::size_t end = value.find(')');
  if (value[0] != '(' || end == std::string_view::npos) refuse_header("the shape is not a tuple");
  std::vector<std::int64_t> sizes;
  // Python 2 wrote an L after a long integer.
  for (std::size_t at = 1; (at = value.find_first_not_of(", L", at)) < end;) {
    const std::from_chars_result number = std::from_chars(&value[at], &value[end], sizes.emplace_back());
    if (number.ec != std::errc()) refuse_header("the shape is not of integers");
    at = number.ptr - value.data();
  }
  return Shape(sizes);
}

/// Takes the header off the front of `bytes`.
NpyHeader take_header(std::string_view& bytes) {
  const auto take = [&](std::uint64_t count) {
    if (count > bytes.size()) fail(ErrorCode::bad_file, "it is truncated in its header");
    const std::string_view front = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return front;
  };
  if (take(kNpyMagic.size()) != kNpyMagic) fail(ErrorCode::bad_file, "it is not a NumPy array");
  const int version = static_cast<unsigned char>(take(2)[0]);
  if (version < 1 || version > 3) fail(ErrorCode::bad_file, "it has version {} of the format, and not 1 to 3", version);
  const std::string_view dictionary = take(unsigned_from(take(version == 1 ? 2 : 4), false));
  NpyHeader header{.shape = read_shape(value_after(dictionary, "shape"))};
  read_dtype(value_after(dictionary, "descr"), header);
  const std::string_view order = value_after(dictionary, "fortran_order");
  header.fortran_order = order.starts_with("True");
  if (!header.fortran_order && !order.starts_with("False")) refuse_header("fortran_order is neither True nor False");
  return header;
}

/// An element as a float, and as an integer if it is one exactly.
struct NpyNumber {
  double real;
  std::optional<std::int64_t> whole;
};

NpyNumber number_from(std::string_view bytes, const NpyHeader& header) {
  const std::uint64_t bits = unsigned_from(bytes, header.big_endian);
  if (header.kind == 'f') {
    auto real = std::bit_cast<double>(bits);
    if (header.width == 4) real = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (header.width == 2) real = half::from_bits(static_cast<std::uint16_t>(bits));
    const bool is_whole = real == std::floor(real) && real >= -0x1p63 && real < 0x1p63;
    return {real, is_whole ? std::optional(static_cast<std::int64_t>(real)) : std::nullopt};
  }
  if (header.kind != 'i' && bits > INT64_MAX) return {static_cast<double>(bits), std::nullopt};
  const std::size_t spare = header.kind == 'i' ? 64 - 8 * header.width : 0;
  const std::int64_t whole = header.kind == 'b' ? bits != 0 : static_cast<std::int64_t>(bits << spare) >> spare;
  return {static_cast<double>(whole), whole};
}

bool store_exactly(HostData& values, std::size_t index, const NpyNumber& number) {
  if (is_floating(values.type())) {
    values.set(index, from_float(static_cast<float>(number.real)));
    return std::isinf(values.number(index)) == std::isinf(number.real);
  }
  values.set(index, values.type() == DataType::boolean ? number.whole != 0 : number.whole.value_or(0));
  return number.whole == values.get(index);
}

/// Where the file has the element whose row-major position is `index`.
std::size_t stored_position(std::size_t index, const NpyHeader& header) {
  if (!header.fortran_order) return index;
  std::size_t position = 0;
  for (int axis = header.shape.rank(); axis-- > 0; index /= header.shape[axis]) {
    position = position * header.shape[axis] + index % header.shape[axis];
  }
  return position;
}

std::string dtype_of(DataType type) {
  const char kind = is_floating(type) ? 'f' : type == DataType::boolean ? 'b' : type == DataType::uint8 ? 'u' : 'i';
  return text("{}{}{}", size_of(type) == 1 ? '|' : '<', kind, size_of(type));
}

}  // namespace

Tensor decode_npy(std::string_view bytes, DataType type) {
  const NpyHeader header = take_header(bytes);
  const auto count = static_cast<std::size_t>(header.shape.elements());
  if (bytes.size() / header.width < count) {
    fail(ErrorCode::bad_file, "it is truncated: it has {} of the {} values of {}", bytes.size() / header.width, count,
         header.shape);
  }
  HostData values(type, count);
  for (std::size_t i = 0; i < count; ++i) {
    const NpyNumber number = number_from(bytes.substr(stored_position(i, header) * header.width, header.width), header);
    if (!store_exactly(values, i, number)) {
      fail(ErrorCode::type_mismatch, "element {} is {}, which the input's type, {}, cannot hold", i, number.real, type);
    }
  }
  return Tensor::constant(header.shape, values.span());
}

void save_npy(const Tensor& x, const std::filesystem::path& path) {
  constexpr std::int64_t kPreamble = 10;
  constexpr std::int64_t kAlignment = 64;
  std::string header = text("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", dtype_of(x.type()),
                            join(x.shape()), x.shape().rank() == 1 ? "," : "");
  header.resize(round_up(kPreamble + std::ssize(header) + 1, kAlignment) - kPreamble, ' ');
  header.back() = '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  const HostData values = values_of(x);
  blame(path.string(), [&] { write_file(path, {kNpyMagic, version_and_length, header, values.bytes()}); });
}

}  // namespace gltensor::cli
