#pragma once

#include <cstdint>

namespace gltensor {

/// A count that may not pass a limit.
class Allowance {
 public:
  /// `what` and `subject` are string literals.
  Allowance(std::int64_t limit, const char* what, const char* subject = "the model")
      : limit_(limit), what_(what), subject_(subject) {}

  [[nodiscard]] bool allows(std::int64_t amount) const { return amount <= limit_ - spent_; }
  /// Throws `limit_exceeded`.
  void spend(std::int64_t amount = 1);

 private:
  std::int64_t limit_;
  const char* what_;
  const char* subject_;
  std::int64_t spent_ = 0;
};

}  // namespace gltensor
