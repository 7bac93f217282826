// What passes from one layer to the next.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "gltensor/runtime/tensor.h"

namespace gltensor::model {

/// An axis whose length depends on data. It has a size that is always enough, and what lies past the count is anything.
struct Rows {
  int axis = 0;
  Tensor count{};  ///< An int32 scalar.
};

/// Some sizes, of which one or more are a count of rows. The two constants differ at just those.
struct BoundedSizes {
  Tensor padded;
  Tensor longer;  ///< With a row more of padding.
  Tensor count;
};

/// A tensor, a sequence of them, or nothing.
struct Item {
  Item() = default;
  Item(Tensor only) : tensor(std::move(only)) {}  // NOLINT(google-explicit-constructor)
  Item(Tensor padded, Rows counted) : tensor(std::move(padded)), rows(std::move(counted)) {}
  static Item sequence_of(std::vector<Tensor> members) {
    Item item;
    item.sequence = std::move(members);
    return item;
  }

  explicit operator bool() const { return tensor || sequence; }

  /// Calls `visit` with each tensor that makes it up.
  template <class Visit>
  void for_each_tensor(const Visit& visit) {
    if (tensor) visit(tensor);
    if (rows) visit(rows->count);
    if (!sequence) return;
    for (Tensor& member : *sequence) visit(member);
  }

  Tensor tensor{};
  std::optional<Rows> rows{};
  std::optional<std::vector<Tensor>> sequence{};
  /// The shape, if it has more axes than a tensor can. `tensor` is then a list of its elements.
  std::vector<std::int64_t> many_axes{};

  // These two tell how `tensor` was made, and hold only within one recording.
  Tensor planar{};  ///< The same values as [N, C, H, W], if it is [N, H, W, C].
  std::optional<BoundedSizes> sizes{};
  void forget_origin() {
    planar = {};
    sizes.reset();
  }
};

using Items = std::vector<Item>;

/// An importer's outputs. It may give more than its node asks for.
struct Results {
  // NOLINTBEGIN(google-explicit-constructor)
  Results(Tensor only) : items{std::move(only)} {}
  Results(Item only) : items{std::move(only)} {}
  Results(const std::vector<Tensor>& all) : items(all.begin(), all.end()) {}
  Results(Items all) : items(std::move(all)) {}
  // NOLINTEND(google-explicit-constructor)

  Items items;
};

}  // namespace gltensor::model
