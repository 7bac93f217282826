#pragma once

#include "graph/values.h"
#include "model/item.h"
#include "model/limits.h"

namespace gltensor::model {

struct Network;

/// Thrown while recording, for a value that only a run can tell. The plan then ends before that layer.
struct Undecided {};

/// What a layer may ask of whatever is going through its network. A recording calls other networks by recording them
/// too, and a run by running their plans, so a layer's control flow is written once for both.
class Scope {
 public:
  virtual Items call(const Network& network, Items inputs) = 0;
  /// The same values, such that a plan does not depend on what they are. Only a run makes a difference.
  virtual Tensor as_data(const Tensor& x) = 0;
  [[nodiscard]] virtual bool is_recording() const = 0;
  virtual Allowance& folding() = 0;

 protected:
  ~Scope() = default;
};

bool is_constant(const Tensor& x);
/// Whether it depends on a placeholder.
bool varies(const Tensor& x);
/// A tensor's values, on the host. Throws `Undecided` if they depend on a placeholder.
graph::ValuesPtr known(const Tensor& x);
/// Its first element, as an integer or a truth.
inline std::int64_t known_integer(const Tensor& x) { return known(x)->get(0); }
/// Without its padding. Throws as `known` does.
Tensor settled(const Item& item);

}  // namespace gltensor::model
