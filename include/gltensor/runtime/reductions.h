// Operators along axes. No axes means all of them, and a negative one counts from the end.
// Floats accumulate in float32; integers keep their type, and wrap. Each throws `invalid_argument` or `type_mismatch`.
#pragma once

#include <cstdint>

#include "gltensor/runtime/arguments.h"

namespace gltensor {

struct ReduceOptions {
  bool keep_dims = false;  ///< Leaves the reduced axes in place, with size 1.
};

Tensor sum(const Tensor& x, const Ints& axes = {}, const ReduceOptions& options = {});
Tensor prod(const Tensor& x, const Ints& axes = {}, const ReduceOptions& options = {});
/// An integer mean truncates.
Tensor mean(const Tensor& x, const Ints& axes = {}, const ReduceOptions& options = {});
/// These two give NaN if any value is NaN. On bool they are "any" and "all". With no values they give the far end of
/// the type's range.
Tensor max(const Tensor& x, const Ints& axes = {}, const ReduceOptions& options = {});
Tensor min(const Tensor& x, const Ints& axes = {}, const ReduceOptions& options = {});
/// The mean squared distance from the mean.
Tensor variance(const Tensor& x, const Ints& axes = {}, const ReduceOptions& options = {});
Tensor l2_norm(const Tensor& x, const Ints& axes = {}, const ReduceOptions& options = {});
Tensor log_sum_exp(const Tensor& x, const Ints& axes = {}, const ReduceOptions& options = {});

Tensor softmax(const Tensor& x, int axis = -1);
Tensor log_softmax(const Tensor& x, int axis = -1);

struct ArgOptions {
  bool keep_dims = false;
  bool last = false;  ///< Of equal values, takes the last and not the first.
};
/// int64 positions. A NaN wins in both.
Tensor argmax(const Tensor& x, int axis, const ArgOptions& options = {});
Tensor argmin(const Tensor& x, int axis, const ArgOptions& options = {});

struct CumsumOptions {
  bool exclusive = false;  ///< Leaves each element out of its own sum.
  bool reverse = false;
};
Tensor cumsum(const Tensor& x, int axis, const CumsumOptions& options = {});

struct TopKOptions {
  int axis = -1;
  bool largest = true;
};
struct TopK {
  Tensor values;
  Tensor indices;  ///< int64.
};
/// The `k` largest or smallest, best first. Equal values keep their order, and NaN is larger than any number.
TopK top_k(const Tensor& x, std::int64_t k, const TopKOptions& options = {});

}  // namespace gltensor
