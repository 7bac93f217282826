#pragma once

#include <cstdint>

namespace gltensor::model {

/// What a model may ask for. docs/models.md states these.
struct Limits {
  std::int64_t file_bytes = INT32_MAX;  ///< Protobuf's own, and FlatBuffers'.
  std::int64_t weight_bytes = std::int64_t{4} << 30;
  std::int64_t nodes = 100'000;      ///< With every function expanded.
  std::int64_t entries = 4'000'000;  ///< Names, attributes and dimensions.
  int nesting = 64;
  /// Values that the CPU computes from constants, beside `kFoldsPerWeight` for each weight.
  std::int64_t folding = std::int64_t{1} << 27;

  static constexpr std::int64_t kFoldsPerWeight = 16;
};

/// A count that may not pass a limit.
class Allowance {
 public:
  /// `what` is a string literal.
  Allowance(std::int64_t limit, const char* what) : limit_(limit), what_(what) {}

  [[nodiscard]] bool allows(std::int64_t amount) const { return amount <= limit_ - spent_; }
  /// Throws `limit_exceeded`.
  void spend(std::int64_t amount = 1);

 private:
  std::int64_t limit_;
  const char* what_;
  std::int64_t spent_ = 0;
};

}  // namespace gltensor::model
