#include "core/allowance.h"

#include "core/format.h"

namespace gltensor {

void Allowance::spend(std::int64_t amount) {
  if (!allows(amount)) fail(ErrorCode::limit_exceeded, "{} is past the limit of {} {}", subject_, limit_, what_);
  spent_ += amount;
}

}  // namespace gltensor
