// The fields of TensorFlow Lite's schema that running a model needs, by their numbers there. Those of an operator's
// options are in its row of the table.
#pragma once

namespace gltensor::tflite::field {

// clang-format off
namespace model { enum : int { version, operator_codes, subgraphs, description, buffers, metadata = 6 }; }
namespace code { enum : int { short_builtin, custom, builtin = 3 }; }
namespace subgraph { enum : int { tensors, inputs, outputs, operators }; }
namespace op { enum : int { code, inputs, outputs, options = 4, custom_options, later_options = 12 }; }
namespace buffer { enum : int { data, offset, size }; }
namespace tensor { enum : int { shape, type, buffer, name, quantization, is_variable, sparsity, signature, has_rank }; }
namespace quantization { enum : int { scales = 2, zeros, kind, axis = 6 }; }
namespace sparsity { enum : int { order, blocked_axes, levels }; }
namespace level { enum : int { is_compressed, size, segments_type, segments, indices_type, indices }; }
namespace entry { enum : int { name, buffer }; }

// The metadata's own schema.
namespace about { enum : int { subgraphs = 3 }; }
namespace about_subgraph { enum : int { inputs = 2, outputs }; }
namespace about_tensor { enum : int { processes = 4, files = 6 }; }
namespace process { enum : int { kind, options }; }
namespace normalization { enum : int { mean, deviation }; }
namespace file { enum : int { name, kind = 2 }; }
// clang-format on

}  // namespace gltensor::tflite::field
