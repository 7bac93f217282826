#!/usr/bin/env python3
"""usage: cases.py FOLDER. Writes small models of every operator as test cases, with TensorFlow Lite's answers."""

import struct
import sys
from pathlib import Path

import flatbuffers
import numpy as np
import tensorflow as tf
from flatbuffers import flexbuffers
from tensorflow.lite.python import schema_py_generated as schema

nn = tf.nn
random = np.random.default_rng(1)
IMAGE = (1, 6, 7, 5)


def noise(*shape):
    return random.uniform(-1, 1, shape).astype(np.float32)


def planar(x):
    """Through a convolution, after which gltensor has the channels first."""
    return nn.conv2d(x, noise(1, 1, x.shape[-1], x.shape[-1]), 1, "SAME")


def convolutions(x):
    y = nn.relu6(nn.conv2d(x, noise(3, 2, 5, 6), [1, 2, 1, 1], "SAME") + noise(6))
    return [
        y,
        nn.relu(nn.conv2d(y, noise(2, 2, 6, 3), 1, "VALID", dilations=2) + noise(3)),
        nn.conv2d(y, noise(1, 3, 3, 4), 1, "SAME"),
        x * nn.relu6(x + 3) * (1 / 6),
        nn.depthwise_conv2d(x, noise(3, 3, 5, 2), [1, 2, 2, 1], "SAME") + noise(10),
        nn.conv2d_transpose(x, noise(3, 4, 2, 5), (1, 12, 13, 2), 2, "SAME") + noise(2),
        nn.conv2d_transpose(x, noise(2, 2, 2, 5), (1, 13, 14, 2), 2, "VALID"),
    ]


def pooling(x):
    y = planar(x)
    return [
        nn.avg_pool(y, [3, 2], 2, "SAME"),
        nn.max_pool(y, 3, [1, 2], "SAME"),
        nn.relu(nn.max_pool(x, 2, 2, "VALID")),
        tf.reduce_mean(y, [1, 2]),
        tf.reduce_max(y, -1, keepdims=True),
        tf.pad(y, [[0, 0], [1, 2], [0, 1], [0, 3]]),
        tf.concat([y, x * 3], 2),
        y * tf.sigmoid(tf.reduce_mean(y, [1, 2], keepdims=True)) + x,
        nn.softmax(y),
    ]


def products(x):
    rows = tf.reshape(planar(x), (2, 3, 35))
    hidden = nn.relu(tf.matmul(tf.reshape(rows, (6, 35)), noise(35, 40)) + noise(40))
    return [tf.tanh(tf.matmul(hidden, noise(40, 30))), tf.matmul(rows, rows, transpose_b=True), rows @ noise(35, 3)]


def resizing(x):
    y = planar(x)
    modes = [{}, {"align_corners": True}, {"half_pixel_centers": True}]
    kinds = [tf.raw_ops.ResizeBilinear, tf.raw_ops.ResizeNearestNeighbor]
    return [
        kind(images=y[..., :2], size=size, **mode) for kind in kinds for mode in modes for size in ([9, 4], [1, 13])
    ]


def arithmetic(x):
    y = planar(x)
    size = tf.abs(y) + 0.5
    unary = [tf.math.ceil, tf.cos, nn.elu, tf.exp, tf.floor, tf.negative, tf.round, tf.sign, tf.sin, tf.square]
    binary = [tf.subtract, tf.divide, tf.maximum, tf.minimum, tf.math.floordiv, tf.math.floormod]
    compared = [tf.greater, tf.greater_equal, tf.less, tf.less_equal, tf.equal, tf.not_equal]
    whole = tf.cast(y * 9, tf.int32)
    results = [
        *(function(y) for function in unary),
        *(function(size) for function in (tf.math.log, tf.math.rsqrt, tf.sqrt)),
        *(function(y, noise(7, 1)) for function in binary),
        *(function(whole, 1) for function in compared),
        size**x,
        tf.math.atan2(y, x),
        nn.gelu(y, approximate=True),
        nn.leaky_relu(y, 0.3),
        tf.clip_by_value(x * 2, -1, 1),
        tf.clip_by_value(x * 2, 0, 1),
        tf.math.squared_difference(y, x),
        tf.add_n([x, y, size]),
        tf.where((y > 0) & (x < 0) | ~(y < 1), y, noise(5)),
        whole // -4 + whole % 3 + tf.bitwise.bitwise_xor(whole, 5),
        nn.l2_normalize(y, -1),
        nn.log_softmax(y),
        nn.local_response_normalization(y, 1, 2.0, 0.3, 0.6),
    ]
    return [tf.stack([tf.cast(result, tf.float32)[0, :2] for result in results])]


def indexing(x):
    y = planar(x)
    even = y[:, :, :6, :4]
    blocks = tf.space_to_batch(y, [2, 3], [[1, 1], [0, 2]])
    return [
        y[:, 4:0:-2, None, -1, 1:],
        y[..., ::2],
        x[0, ..., 3],
        tf.slice(y, [0, 1, 2, 0], [1, -1, 3, 2]),
        *tf.split(y, [2, -1], 3),
        *tf.split(y, 2, 1),
        tf.stack(tf.unstack(y, axis=2)[1:3], -1),
        tf.transpose(y, [3, 1, 0, 2]),
        tf.tile(y[0, 0], [2, 3]),
        tf.reverse(y, [2]),
        tf.pad(y, [[0, 0], [2, 1], [0, 0], [1, 0]], "REFLECT"),
        tf.pad(y, [[0, 0], [0, 0], [1, 2], [0, 0]], "SYMMETRIC"),
        tf.pad(y, [[0, 0], [0, 1], [0, 0], [0, 0]], constant_values=2.5),
        nn.depth_to_space(even, 2),
        nn.space_to_depth(even, 3),
        blocks,
        tf.batch_to_space(blocks * 2, [3, 2], [[0, 1], [2, 0]]),
        tf.linalg.set_diag(y[0, :2], x[0, :2, 0]),
        tf.linalg.diag(x[0, 0, :2]),
    ]


def reductions(x):
    y = planar(x)
    return [
        tf.reduce_min(y, [3, 1]),
        tf.reduce_sum(y, 2),
        tf.reduce_prod(y, 1),
        tf.reduce_any(y > 1, 2),
        tf.reduce_all(y > -1, -1),
        tf.argmax(y, -1),
        tf.argmin(y, 1, tf.int32),
        tf.cumsum(y, 2, exclusive=True, reverse=True),
        *tf.math.top_k(y, 2),
        nn.conv3d(y[..., None], noise(2, 3, 2, 1, 2), [1, 2, 1, 1, 1], "SAME"),
    ]


def gathering(x):
    rows = x[0]
    index = tf.argmax(rows, -1, tf.int32)
    return [
        tf.gather(rows, index[0, :3], axis=1),
        tf.gather(rows, index[:, :2], axis=2, batch_dims=1),
        tf.gather_nd(rows, index[:3, :2]),
        tf.one_hot(index, 4, 2.0, -1.0, axis=1),
        tf.scatter_nd(index[:, :1], rows[:, 0], (5, 5)),
        tf.reverse_sequence(rows, index[:, 0] + 1, 1, 0),
        tf.math.unsorted_segment_sum(rows, index[:, 0], 5),
        tf.math.segment_sum(rows, [0, 0, 1, 2, 2, 2]),
        tf.raw_ops.SparseToDense(
            sparse_indices=[[0, 1], [2, 0]], output_shape=[3, 2], sparse_values=rows[0, 0, :2], default_value=0.5
        ),
    ]


def data_decides_shapes(x):
    flat = tf.reshape(x, [-1])
    found = tf.where(x[0] > 0.8)
    count = tf.shape(found)[0]
    chosen = tf.gather_nd(x[0], found)
    return [
        found,
        chosen * 2,
        tf.reduce_mean(chosen),
        tf.range(count),
        tf.fill([count, 2], flat[0]),
        *tf.unique(tf.round(flat * 3)),
    ]


def control_flow(x):
    y = planar(x)
    doubled = tf.while_loop(lambda v, _: tf.reduce_max(v) < 50, lambda v, n: (v * 2, n + 1), (y, 0))
    counted = tf.while_loop(lambda _, n: n < 3, lambda v, n: (tf.tanh(planar(v)) + x[0, n, 0], n + 1), (y, 0))
    return [
        *doubled,
        counted[0],
        *(tf.cond(sign * tf.reduce_sum(y) > 0, lambda: y + x, lambda: planar(y)) for sign in (1, -1)),
    ]


def spectrum(x):
    signal = tf.reshape(x, (1, -1))
    plane = tf.signal.rfft2d(x[0], [8, 4])
    return [tf.abs(tf.signal.stft(signal, 24, 10, 32)), tf.math.real(plane), tf.math.imag(plane)]


def suppression(x):
    rows = tf.reshape(x, (42, 5))
    boxes = tf.concat([rows[:, :2], rows[:, :2] + rows[:, 2:4] + 1.5], 1)
    padded = tf.raw_ops.NonMaxSuppressionV4(
        boxes=boxes,
        scores=rows[:, 4],
        max_output_size=40,
        iou_threshold=0.3,
        score_threshold=-0.5,
        pad_to_max_output_size=True,
    )
    return [*padded, *tf.image.non_max_suppression_with_scores(boxes, rows[:, 4], 5, 0.2)]


def converted(function, x, kind):
    traced = tf.function(function).get_concrete_function(tf.TensorSpec(x.shape))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([traced], tf.Module())
    if kind != "float":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if kind == "halves":
        converter.target_spec.supported_types = [tf.float16]
    if kind in ("int8", "uint8", "int16"):
        converter.representative_dataset = lambda: ([sample] for sample in (x, -x))
    if kind == "int16":
        converter.target_spec.supported_ops = [
            tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8
        ]
    if kind in ("int8", "uint8"):
        converter.inference_input_type = converter.inference_output_type = getattr(tf, kind)
    return converter.convert()


class Written:
    """A model with what today's converter no longer writes, or never did."""

    def __init__(self):
        self.model = schema.ModelT()
        self.graph = schema.SubGraphT()
        self.model.version, self.model.operatorCodes, self.model.subgraphs = 3, [], [self.graph]
        self.model.buffers = [schema.BufferT()]
        self.graph.tensors, self.graph.operators, self.graph.inputs, self.graph.outputs = [], [], [0], []

    def tensor(self, shape=(), kind="FLOAT32", data=None, steps=None, is_variable=False):
        tensor = schema.TensorT()
        tensor.name, tensor.type, tensor.isVariable = (
            f"t{len(self.graph.tensors)}",
            getattr(schema.TensorType, kind),
            is_variable,
        )
        tensor.shape = list(shape if data is None else data.shape)
        if data is not None:
            tensor.buffer = len(self.model.buffers)
            self.model.buffers.append(schema.BufferT())
            self.model.buffers[-1].data = np.frombuffer(data.tobytes(), np.uint8)
        if steps:
            tensor.quantization = schema.QuantizationParametersT()
            tensor.quantization.scale, tensor.quantization.zeroPoint = [steps[0]], [steps[1]]
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def node(self, name, inputs, outputs, options=None, **fields):
        code, node = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        node.opcodeIndex, node.outputs = len(self.model.operatorCodes), outputs
        node.inputs = [self.tensor(data=given) if isinstance(given, np.ndarray) else given for given in inputs]
        if isinstance(options, str):
            node.builtinOptionsType, node.builtinOptions = (
                getattr(schema.BuiltinOptions, options),
                getattr(schema, options + "T")(),
            )
            vars(node.builtinOptions).update(fields)
        elif options:
            code.customCode, node.customOptions = name, list(options)
        self.model.operatorCodes.append(code)
        self.graph.operators.append(node)
        self.graph.outputs += outputs
        return outputs[0]

    def bytes(self):
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def early_uint8(m):
    def levels(shape, steps):
        return m.tensor(shape, "UINT8", steps=steps)

    def weights(*shape):
        return m.tensor(kind="UINT8", data=random.integers(0, 256, shape, np.uint8), steps=(0.01, 131))

    def bias(size, scale):
        return m.tensor(kind="INT32", data=random.integers(-999, 999, size, np.int32), steps=(scale * 0.01, 0))

    window = {"strideW": 1, "strideH": 1, "fusedActivationFunction": 3}
    x = levels(IMAGE, (1 / 128, 128))
    y = m.node(
        "CONV_2D",
        [x, weights(4, 3, 3, 5), bias(4, 1 / 128)],
        [levels((1, 6, 7, 4), (0.05, 20))],
        "Conv2DOptions",
        **window,
    )
    z = m.node(
        "DEPTHWISE_CONV_2D",
        [y, weights(1, 3, 3, 4), bias(4, 0.05)],
        [levels((1, 6, 7, 4), (0.02, 0))],
        "DepthwiseConv2DOptions",
        depthMultiplier=1,
        **window,
    )
    m.node(
        "AVERAGE_POOL_2D",
        [z],
        [levels((1, 6, 7, 4), (0.02, 0))],
        "Pool2DOptions",
        filterWidth=2,
        filterHeight=2,
        **window,
    )
    m.node("CONCATENATION", [y, z], [levels((1, 6, 7, 8), (0.03, 9))], "ConcatenationOptions", axis=3)
    m.node(
        "FULLY_CONNECTED", [z, weights(9, 168), bias(9, 0.02)], [levels((1, 9), (0.4, 128))], "FullyConnectedOptions"
    )


def recurrent(m):
    x = m.node("RESHAPE", [m.tensor(IMAGE)], [m.tensor((3, 14, 5))], "ReshapeOptions", newShape=[3, 14, 5])
    for is_plain in (True, False):
        batch = 3 if is_plain else 14
        first = (lambda part: part) if is_plain else (lambda _: -1)

        def gates(*shape, first=first):
            return [first(noise(*shape)), noise(*shape), noise(*shape), noise(*shape)]

        peepholes = [-1, -1, -1] if is_plain else [-1, noise(4), noise(4)]
        state = [m.tensor((batch, 4), is_variable=True) for _ in range(2)]
        inputs = [x, *gates(4, 5), *gates(4, 4), *peepholes, *gates(4), -1, -1, *state]
        m.node(
            "UNIDIRECTIONAL_SEQUENCE_LSTM",
            inputs,
            [m.tensor((3, 14, 4))],
            "UnidirectionalSequenceLSTMOptions",
            fusedActivationFunction=4,
            timeMajor=not is_plain,
            cellClip=0 if is_plain else 0.5,
        )
    inputs = [x, noise(4, 5), noise(4, 4), noise(4), m.tensor((3, 4), is_variable=True)]
    m.node(
        "UNIDIRECTIONAL_SEQUENCE_RNN", inputs, [m.tensor((3, 14, 4))], "SequenceRNNOptions", fusedActivationFunction=4
    )


def rare(m):
    x = m.tensor(IMAGE)
    m.node(
        "L2_POOL_2D",
        [x],
        [m.tensor((1, 3, 4, 5))],
        "Pool2DOptions",
        strideW=2,
        strideH=2,
        filterWidth=3,
        filterHeight=2,
    )
    m.node("FAKE_QUANT", [x], [m.tensor(IMAGE)], "FakeQuantOptions", min=-0.7, max=0.9, numBits=4)
    m.node("GELU", [x], [m.tensor(IMAGE)], "GeluOptions")
    m.node("PRELU", [x, noise(1, 1, 5)], [m.tensor(IMAGE)])
    starts = m.tensor(kind="INT32", data=np.int32([0, 5, 2, 0]))
    m.node("DYNAMIC_UPDATE_SLICE", [x, noise(1, 2, 3, 5), starts], [m.tensor(IMAGE)])
    m.node("EMBEDDING_LOOKUP", [m.tensor(kind="INT32", data=np.int32([2, 0])), noise(3, 4)], [m.tensor((2, 4))])


def mediapipe(m):
    x = m.tensor((1, 6, 8, 5))
    window = struct.pack("10i", 1, 2, 2, 2, 2, 0, 0, 0, 0, 0)
    pooled = [m.tensor((1, 3, 4, 5)), m.tensor((1, 3, 4, 5))]
    m.node("MaxPoolingWithArgmax2D", [x], pooled, window)
    m.node("MaxUnpooling2D", pooled, [m.tensor((1, 6, 8, 5))], window)
    m.graph.outputs.remove(pooled[1])  # how it numbers a window's places is up to the runtime
    m.node(
        "Convolution2DTransposeBias",
        [x, noise(3, 4, 4, 5), noise(3)],
        [m.tensor((1, 12, 16, 3))],
        struct.pack("3i", 1, 2, 2),
    )


def detector(m):
    x = m.tensor((1, 60, 4))
    scores = m.node(
        "FULLY_CONNECTED", [x, noise(4, 4) * 3, -1], [m.tensor((1, 60, 4))], "FullyConnectedOptions", keepNumDims=True
    )
    shared = {"num_classes": 3, "nms_score_threshold": 0.1, "nms_iou_threshold": 0.3, "max_classes_per_detection": 1}
    scales = {"y_scale": 10.0, "x_scale": 9.0, "h_scale": 5.0, "w_scale": 4.0}
    anchors = noise(60, 4) * 0.2 + 0.4
    for own in ({"max_detections": 5}, {"max_detections": 40, "use_regular_nms": True, "detections_per_class": 9}):
        m.node(
            "TFLite_Detection_PostProcess",
            [x, scores, anchors],
            [m.tensor() for _ in range(4)],
            flexbuffers.Dumps(shared | scales | own),
        )


def write_case(folder, model, x=None):
    interpreter = tf.lite.Interpreter(model_content=model)
    interpreter.allocate_tensors()
    port = interpreter.get_input_details()[0]
    x = noise(*port["shape"]) if x is None else x
    if port["dtype"] != np.float32:
        scale, zero = port["quantization"]
        x = np.clip(np.round(x / scale + zero), np.iinfo(port["dtype"]).min, np.iinfo(port["dtype"]).max).astype(
            port["dtype"]
        )
    interpreter.set_tensor(port["index"], x)
    interpreter.invoke()
    (folder / "test_data_set_0").mkdir(parents=True, exist_ok=True)
    (folder / "model.tflite").write_bytes(model)
    np.save(folder / "test_data_set_0/input_0.npy", x)
    for i, port in enumerate(interpreter.get_output_details()):
        np.save(folder / f"test_data_set_0/output_{i}.npy", interpreter.get_tensor(port["index"]))


def main(out):
    kinds = {
        convolutions: ["halves", "int8"],
        pooling: ["uint8", "int16"],
        products: ["weights", "int8", "int16"],
        resizing: ["int8"],
    }
    others = [arithmetic, indexing, reductions, gathering, data_decides_shapes, control_flow, spectrum, suppression]
    for function in [*kinds, *others]:
        for kind in ["float", *kinds.get(function, [])]:
            x = noise(*IMAGE)
            write_case(out / f"{function.__name__}-{kind}", converted(function, x, kind), x)
    for function in (early_uint8, recurrent, rare, mediapipe, detector):
        model = Written()
        function(model)
        write_case(out / function.__name__, model.bytes())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
