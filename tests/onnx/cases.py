#!/usr/bin/env python3
"""usage: cases.py FOLDER. Writes what ONNX's own tests leave out as test cases, with ONNX Runtime's answers."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper, parser
from onnxruntime import quantization

random = np.random.default_rng(1)


def noise(*shape):
    return random.uniform(-1, 1, shape).astype(np.float32)


def model_of(text, **weights):
    model = parser.parse_model('<ir_version: 9, opset_import: ["" : 20, "com.microsoft" : 1]>' + text)
    model.graph.initializer.extend(numpy_helper.from_array(np.asarray(value), name) for name, value in weights.items())
    return model


def loops():
    text = """g (float[3, 4] x) => (float[] grown, float[] history, float[] long, float[] joined, float[] scanned) {
      grown, history = Loop ("", yes, x) <body = b (int64 i, bool on, float[] v) => (bool go, float[] w, float[] seen) {
        top = ReduceMax <keepdims = 0> (v)
        go = Less (top, limit)
        odd = Greater (top, one)
        w = If (odd) <then_branch = t () => (float[] a) { a = Add (v, v) },
                      else_branch = e () => (float[] c) { m = Abs (x) c = Add (v, m) }>
        seen = Mul (top, one) }>
      long = Loop (many, "", x) <body = b (int64 i, bool on, float[] v) => (bool go, float[] w) {
        go = Identity (on)
        step = Cast <to = 1> (i)
        both = Add (v, step)
        size = Abs (both)
        w = Sqrt (size) }>
      empty = SequenceEmpty ()
      rows = Loop (three, yes, empty) <body = b (int64 i, bool on, seq(float[]) list) => (bool go, seq(float[]) more) {
        go = Identity (on)
        row = Gather (x, i)
        more = SequenceInsert (list, row, zero) }>
      joined = ConcatFromSequence <axis = 1, new_axis = 1> (rows)
      start = ReduceSum <keepdims = 0> (x, second)
      last, scanned = Scan <num_scan_inputs = 1, scan_input_axes = [1], scan_input_directions = [1],
        scan_output_axes = [1], body = s (float[3] total, float[3] column) => (float[3] next, float[3] shown) {
          next = Add (total, column) shown = Tanh (next) }> (start, x) }"""
    numbers = {"limit": np.float32(20), "one": np.float32(1), "many": 300, "three": 3, "zero": 0, "second": [1]}
    return model_of(text, yes=True, **numbers), [[noise(3, 4)], [noise(3, 4) * 30], [noise(3, 4) / 9]]


def recurrent():
    text = """g (float[5, 3, 4] x, int32[3] n, float[2, 3, 6] h)
      => (float[] a, float[] b, float[] c, float[] d, float[] e, float[] f) {
      a, b, c = LSTM <direction = "bidirectional", hidden_size = 6, clip = 0.9> (x, lw, lr, lb, n, h, h, p)
      d, e = GRU <direction = "bidirectional", hidden_size = 6,
                  activations = ["HardSigmoid", "Tanh", "Sigmoid", "Softsign"],
                  activation_alpha = [0.3], activation_beta = [0.4]> (x, gw, gr, gb, n, h)
      f = RNN <direction = "reverse", hidden_size = 6, activations = ["Relu"]> (x, w, r) }"""
    weights = {
        "lw": noise(2, 24, 4),
        "lr": noise(2, 24, 6),
        "lb": noise(2, 48),
        "p": noise(2, 18),
        "gw": noise(2, 18, 4),
    }
    weights |= {"gr": noise(2, 18, 6), "gb": noise(2, 36), "w": noise(1, 6, 4), "r": noise(1, 6, 6)}
    return model_of(text, **weights), [[noise(5, 3, 4), np.int32([5, 2, 3]), noise(2, 3, 6)]]


def detector():
    text = """g (float[1, 50, 4] boxes, float[1, 3, 50] scores, float[1, 2, 9, 9] map)
      => (int64[] picks, float[] kept, float[] crops, float[] total, int64[] few) {
      picks = NonMaxSuppression (boxes, scores, all, overlap, least)
      few = NonMaxSuppression <center_point_box = 1> (boxes, scores, two, overlap, least)
      which = Gather <axis = 1> (picks, third)
      list = Squeeze (boxes, first)
      kept = Gather (list, which)
      items = Gather <axis = 1> (picks, zero)
      scaled = Mul (kept, nine)
      crops = RoiAlign <output_height = 2, output_width = 3> (map, scaled, items)
      total = ReduceSum (kept, first) }"""
    numbers = {
        "all": [2**62],
        "two": [2],
        "overlap": np.float32([0.3]),
        "least": np.float32([0.5]),
        "third": 2,
        "zero": 0,
    }
    corners = [np.sort(noise(1, 50, 2, 2) / 2 + 0.5, 2).reshape(1, 50, 4) for _ in range(3)]
    frames = [
        [boxes, noise(1, 3, 50) * scale, noise(1, 2, 9, 9)] for boxes, scale in zip(corners, (1, 0.1, 9), strict=True)
    ]
    return model_of(text, first=[0], nine=np.float32(9), **numbers), frames


def selections():
    text = """g (float[6, 5] x)
      => (int64[] places, float[] values, float[] last, float[] marked, float[] rows,
          float[] distinct, int64[] counts, int64[] size) {
      mask = Greater (x, half)
      places = NonZero (mask)
      pairs = Transpose (places)
      picked = GatherND (x, pairs)
      values = Exp (picked)
      last = Softmax (values)
      marked = ScatterND (x, pairs, values)
      column = Gather <axis = 1> (mask, zero)
      rows = Compress <axis = 0> (x, column)
      whole = Round (x)
      distinct, "", "", counts = Unique <sorted = 0> (whole)
      size = Shape (rows) }"""
    return model_of(text, half=np.float32(0.5), zero=0), [[noise(6, 5) * scale] for scale in (1, 0.1, 5)]


def transforms():
    text = """g (float[2, 1200, 1] x) => (float[] whole, float[] back, float[] frames) {
      whole = DFT (x)
      back = DFT <inverse = 1> (whole, length)
      window = HannWindow (size)
      frames = STFT (x, step, window) }"""
    return model_of(text, length=1031, size=600, step=300), [[noise(2, 1200, 1)]]


def fused():
    text = """g (float[2, 5, 8] x, int32[2, 5] mask, int32[2] n)
      => (float[] a, float[] b, float[] c, float[] d, float[] e, float[] f, float[] g, float[] h, float[] i) {
      a = com.microsoft.Attention <num_heads = 2> (x, w, bias, mask)
      b = com.microsoft.Attention <num_heads = 4, unidirectional = 1> (x, w, bias, n)
      c = com.microsoft.MultiHeadAttention <num_heads = 2> (x, a, b, bias, mask)
      d = com.microsoft.SkipLayerNormalization <epsilon = 0.01> (x, a, gain, gain, gain)
      e = com.microsoft.SkipSimplifiedLayerNormalization <epsilon = 0.01> (x, a, gain)
      biased = com.microsoft.BiasGelu (x, gain)
      fast = com.microsoft.FastGelu (biased, gain)
      f = com.microsoft.QuickGelu (fast)
      g = com.microsoft.FusedMatMul <alpha = 0.5, transB = 1> (x, a)
      flat = Flatten <axis = 2> (x)
      h = com.microsoft.FusedGemm <activation = "LeakyRelu", activation_alpha = 0.2> (flat, w, bias)
      i, unused = com.microsoft.EmbedLayerNormalization (mask, mask, table, table, table, gain, gain) }"""
    mask = np.int32([[1, 1, 1, 0, 0], [1, 1, 1, 1, 1]])
    return model_of(text, w=noise(8, 24), bias=noise(24), gain=noise(8), table=noise(6, 8)), [
        [noise(2, 5, 8), mask, np.int32([3, 5])]
    ]


def network():
    text = """g (float[1, 3, 12, 12] x) => (float[1, 10] y) {
      a = Conv <pads = [1, 1, 1, 1]> (x, w1, b1)
      b = LeakyRelu (a)
      s = Sigmoid (a)
      c = Mul (b, s)
      d = Concat <axis = 1> (c, a)
      e = AveragePool <kernel_shape = [2, 2], strides = [2, 2]> (d)
      f = Conv (e, w2)
      g = Add (f, e)
      h = GlobalAveragePool (g)
      i = Flatten (h)
      j = Gemm <transB = 1> (i, w3, b3)
      k = MatMul (j, w4)
      y = Softmax (k) }"""
    weights = {
        "w1": noise(4, 3, 3, 3),
        "b1": noise(4),
        "w2": noise(8, 8, 1, 1),
        "w3": noise(16, 8),
        "b3": noise(16),
        "w4": noise(16, 10) / 3,
    }
    return model_of(text, **weights), [[noise(1, 3, 12, 12)]]


class Samples(quantization.CalibrationDataReader):
    def __init__(self, x):
        self.left = [{"x": x}, {"x": -x}]

    def get_next(self):
        return self.left.pop() if self.left else None


def quantized(make, how, **options):
    model, frames = make()
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        how(model, file.name, *([Samples(frames[0][0])] if how is quantization.quantize_static else []), **options)
        return onnx.load(file.name), frames


def write_case(folder, model, frames):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.x64quantprecision", "1")
    options.log_severity_level = 3
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    for number, inputs in enumerate(frames):
        data = folder / f"test_data_set_{number}"
        data.mkdir(parents=True, exist_ok=True)
        outputs = session.run(None, {port.name: x for port, x in zip(session.get_inputs(), inputs, strict=True)})
        for kind, arrays in (("input", inputs), ("output", outputs)):
            for i, array in enumerate(arrays):
                onnx.save_tensor(numpy_helper.from_array(array), data / f"{kind}_{i}.pb")
    onnx.save(model, folder / "model.onnx")


def main(out):
    for make in (loops, recurrent, detector, selections, transforms, fused):
        write_case(out / make.__name__, *make())
    kinds, static = quantization.QuantType, quantization.quantize_static
    unsigned = {"activation_type": kinds.QUInt8, "weight_type": kinds.QUInt8}
    write_case(
        out / "qlinear", *quantized(network, static, quant_format=quantization.QuantFormat.QOperator, **unsigned)
    )
    write_case(
        out / "uint16",
        *quantized(network, static, activation_type=kinds.QUInt16, extra_options={"UseQDQContribOps": True}),
    )
    write_case(out / "dynamic", *quantized(network, quantization.quantize_dynamic, weight_type=kinds.QUInt8))
    write_case(out / "dynamic-lstm", *quantized(recurrent, quantization.quantize_dynamic, reduce_range=True))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
