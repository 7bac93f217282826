#pragma once

#include <functional>

#include "graph/values.h"
#include "model/item.h"
#include "model/limits.h"

namespace gltensor::model {

struct Loop;
struct Network;

/// Thrown while recording, for a value that only a run can tell. The plan then ends before that layer.
struct Undecided {};

/// What a layer may ask of whatever is going through its network. A recording calls other networks by recording them
/// too, a run by running their plans, and a saved plan by noting that it will. So a layer's control flow is written
/// once.
class Scope {
 public:
  using Branch = std::function<Items()>;

  virtual Items call(const Network& network, Items inputs) = 0;
  /// The same values, such that a plan does not depend on what they are. Only a run makes a difference.
  virtual Tensor as_data(const Tensor& x) = 0;
  [[nodiscard]] virtual bool is_recording() const = 0;
  virtual Allowance& folding() = 0;
  /// The results of one or the other. Throws as `known` does.
  virtual Items branch(const Tensor& condition, const Branch& then, const Branch& otherwise);
  /// The state after the rest of a loop, if that is left to a later run. `condition` is that of this round.
  virtual std::optional<Items> defer(const Loop& loop, std::int64_t round, const Tensor& condition, const Items& state);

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
/// The placeholders that they are computed from.
std::vector<Tensor> placeholders_under(const std::vector<Tensor>& tensors);
/// Without its padding. Throws as `known` does.
Tensor settled(const Item& item);

}  // namespace gltensor::model
