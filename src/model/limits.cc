#include "model/limits.h"

#include "core/format.h"

namespace gltensor::model {

void Allowance::spend(std::int64_t amount) {
  if (!allows(amount)) fail(ErrorCode::limit_exceeded, "the model is past the limit of {} {}", limit_, what_);
  spent_ += amount;
}

}  // namespace gltensor::model
