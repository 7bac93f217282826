#include "model/refusals.h"

#include "core/format.h"

namespace gltensor::model {

void Refusals::note(const std::string& what, const std::string& where) {
  std::vector<std::string>& places = places_[what];
  if (places.empty() || places.back() != where) places.push_back(where);
}

void Refusals::raise() const {
  if (places_.empty()) return;
  std::string list;
  for (const auto& [what, places] : places_) list += text("\n  {}: {}", what, join(places));
  fail(ErrorCode::unsupported, "the model has what gltensor does not support:{}", list);
}

}  // namespace gltensor::model
