#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "gltensor/core/host_span.h"
#include "gltensor/core/plan_options.h"
#include "gltensor/core/shape.h"
#include "gltensor/gl/context.h"
#include "gltensor/gl/texture.h"

namespace gltensor {

class GLBufferTensor;
class GLLut;
class TensorRead;

namespace graph {
struct Node;
class Values;
}  // namespace graph
namespace runtime {
struct Access;
}

/// An immutable row-major array, and a cheap handle to copy.
///
/// Operators only record what to compute, and throw at once for a mistake in shapes or types. The work is fused and run
/// when values are asked for. A tensor belongs to the context of its data, and follows that context's rule on threads.
class Tensor {
 public:
  /// No tensor. It stands for an absent argument such as a bias, and otherwise throws `invalid_state`.
  Tensor() = default;

  /// Copies `values`, whose type becomes the tensor's. They go to the GPU when first needed, and only once.
  /// Throws `shape_mismatch` unless they fill `shape`.
  [[nodiscard]] static Tensor from(GLContext& context, const Shape& shape, HostSpan values);
  template <Element T>
  [[nodiscard]] static Tensor from(GLContext& context, const Shape& shape, std::initializer_list<T> values) {
    return from(context, shape, HostSpan(values));
  }

  /// Like `from`, for weights and sizes. It belongs to no context, and work on constants alone is done on the CPU.
  [[nodiscard]] static Tensor constant(const Shape& shape, HostSpan values);
  template <Element T>
  [[nodiscard]] static Tensor constant(const Shape& shape, std::initializer_list<T> values) {
    return constant(shape, HostSpan(values));
  }

  /// A placeholder, for `compile`. What depends on one has values only in a run of the plan.
  [[nodiscard]] static Tensor input(GLContext& context, const Shape& shape, DataType type = DataType::float32);

  /// A texture's texels as [height, width, channels], with no copy: uint8 for the 8-bit types, else the type that its
  /// views have. It keeps an owned texture alive. Use it before the texture changes; if gltensor made the change, a
  /// later use throws `invalid_state`.
  [[nodiscard]] static Tensor from_texture(const GLTexture& texture);

  /// A table's entries as a list, with no copy, and so by the same rule. Throws `invalid_state` while it is mapped.
  [[nodiscard]] static Tensor from_lut(const GLLut& table);
  /// A copy of the elements as they are now, made on the GPU.
  /// Throws `invalid_state` while the buffer is mapped.
  [[nodiscard]] static Tensor from_buffer(const GLBufferTensor& buffer);

  explicit operator bool() const noexcept { return node_ != nullptr; }
  /// The reference is good while this tensor, a copy of it, or work on it that is still to be computed exists.
  [[nodiscard]] const Shape& shape() const;
  [[nodiscard]] DataType type() const;

  /// Computes the values if need be, waits for them and copies them out. They are kept, so asking again is cheap.
  /// `T` is the tensor's type, or `float` for float16. Throws `type_mismatch`, or `unbound` if it has a placeholder.
  template <Element T>
  [[nodiscard]] std::vector<T> read() const {
    if constexpr (std::is_same_v<T, bool>) {
      std::vector<std::uint8_t> flags(size_for(DataType::boolean));
      read_into(flags.data(), DataType::boolean);
      return {flags.begin(), flags.end()};
    } else {
      std::vector<T> values(size_for(data_type_of<T>()));
      read_into(values.data(), data_type_of<T>());
      return values;
    }
  }

  /// The same into the caller's memory, in the tensor's own type. Throws `shape_mismatch` unless it has just that size.
  void read_bytes(std::span<std::byte> bytes) const;

  /// Starts what `read` does, and returns at once. Any number may be in flight, and none needs the tensor any more.
  [[nodiscard]] TensorRead read_async() const;

  /// Computes the values if need be, and waits for them as `read` does, but leaves them on the GPU.
  void wait() const;

  /// The same values, computed now and held on the GPU. It does not wait for the GPU. A constant stays on the CPU.
  [[nodiscard]] Tensor eval(const PlanOptions& options = {}) const;

  /// Computes a [height, width, channels] tensor straight into a texture of that size. uint8 goes to the 8-bit types
  /// and int32 to `I32`; floats go to any but `I32`, and an 8-bit one takes 0 to 1 as its range.
  /// Throws `shape_mismatch`, `type_mismatch`, `wrong_context`, or `feedback_loop` if it is computed from that texture.
  void write_to(GLTexture& texture, const PlanOptions& options = {}) const;
  /// Computes it into a buffer tensor of its shape and type, on the GPU, and zeroes the padding.
  /// Throws `shape_mismatch`, `type_mismatch`, `wrong_context`, or `invalid_state` while the buffer is mapped.
  void write_to(GLBufferTensor& buffer, const PlanOptions& options = {}) const;

 private:
  friend struct runtime::Access;
  [[nodiscard]] std::size_t size_for(DataType read_as) const;
  void read_into(void* values, DataType read_as) const;

  mutable std::shared_ptr<const graph::Node> node_;
};

/// A constant in the caller's memory, which spares a run's input its copy. The memory must stay as it is for as long as
/// this lives. Whatever still needs the values after that gets a copy then, so no other thread may be using them.
class TensorLoan {
 public:
  /// Throws as `Tensor::constant` does.
  TensorLoan(const Shape& shape, HostSpan values);
  TensorLoan(const TensorLoan&) = delete;
  TensorLoan& operator=(const TensorLoan&) = delete;
  ~TensorLoan();

  [[nodiscard]] const Tensor& tensor() const noexcept { return tensor_; }

 private:
  std::shared_ptr<graph::Values> values_;
  Tensor tensor_;
};

/// A tensor's values on their way to the host. Move-only, and it follows its context's rule on threads.
class TensorRead {
 public:
  TensorRead(TensorRead&& other) noexcept;
  TensorRead& operator=(TensorRead&& other) noexcept;
  TensorRead(const TensorRead&) = delete;
  TensorRead& operator=(const TensorRead&) = delete;
  ~TensorRead();

  /// Whether `get` would not have to wait.
  [[nodiscard]] bool ready() const;
  /// Waits if it must. It takes the types that `Tensor::read` does, and may be called again.
  template <Element T>
  [[nodiscard]] std::vector<T> get() {
    return collect().read<T>();
  }
  void get_bytes(std::span<std::byte> bytes) { collect().read_bytes(bytes); }

 private:
  friend class Tensor;
  struct Impl;
  explicit TensorRead(std::unique_ptr<Impl> impl);
  const Tensor& collect();

  std::unique_ptr<Impl> impl_;
};

}  // namespace gltensor
