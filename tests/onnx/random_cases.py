"""Writes seeded random ONNX graphs as test cases, with ONNX Runtime's answers, and has the command check them.

usage: random_cases.py GLTENSOR FOLDER FIRST_SEED COUNT

Each node is run as it is added, so that the next can be chosen to suit its values. A graph is kept exact, apart from
its last node: two right engines then agree on it, even after a comparison or a cast. One whose floats all fit halves is
checked in both precisions.
"""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnx import helper, numpy_helper

TYPES = [np.float32, np.float32, np.float16, np.int64, np.int64, np.int32, np.int16, np.int8, np.uint8, np.bool_]
AWKWARD_FLOATS = [np.inf, -np.inf, np.nan, -0.0, 65504, -1e9, 3e9, 16777216, 20001, 1e20]
AWKWARD_INTEGERS = [2**63 - 1, -(2**63) + 1, 2**32, -(2**31), 2**31 - 1, 2**31, 3_000_000_007, 2**53 + 1, 255, -128]


class Unsuitable(Exception):
    """The node that was drawn has no answer that every engine must give."""


def require(condition):
    if not condition:
        raise Unsuitable


def is_float(x):
    return x.dtype.kind == "f"


def is_tame(x):
    """Whether sums and products of a few such values are exact."""
    finite = x[np.isfinite(x)].astype(np.float64)
    largest, grid = (16, 16) if x.dtype == np.float16 else (256, 16)
    return not is_float(x) or bool(np.all(np.abs(finite) <= largest) and np.all(finite * grid % 1 == 0))


def is_ordered(x):
    return not is_float(x) or not np.isnan(x).any()


def is_small(x):
    """ONNX Runtime reduces integers through floats."""
    return bool(np.all(np.abs(x.astype(np.float64)) < 2**20))


def fits_halves(x):
    return x.dtype != np.float32 or np.array_equal(x.astype(np.float16), x, equal_nan=True)


def model_of(nodes, inputs, outputs, weights):
    def ports(values):
        return [helper.make_tensor_value_info(n, helper.np_dtype_to_tensor_dtype(v.dtype), v.shape) for n, v in values]

    initializers = [numpy_helper.from_array(value, name) for name, value in weights]
    graph = helper.make_graph(nodes, "random", ports(inputs), ports(outputs), initializers)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)


def evaluate(node, values):
    feeds = {name: values[name] for name in node.input if name}
    model = model_of([node], feeds.items(), [], [])
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in node.output)
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        return ort.InferenceSession(model.SerializeToString(), options).run(None, feeds)
    except Exception as error:  # its errors share no other base
        raise Unsuitable from error


class RandomGraph:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.is_awkward = seed % 3 == 0
        self.values, self.nodes, self.inputs, self.weights = {}, [], [], []
        self.results = [self.leaf(self.choose(TYPES), self.sizes(self.number(1, 4), 1, 7), self.inputs)]
        steps = [self.arithmetic, self.arithmetic, self.comparison, self.cast, self.cast, self.reduction, self.move]
        steps += [self.move, self.gather, self.unary, self.product, self.window, self.where]
        length = self.number(2, 9)
        for _ in range(200):
            if len(self.nodes) < length:
                self.attempt(self.choose(steps))
        self.attempt(self.inexact)

    def number(self, low, high):
        return int(self.random.integers(low, high + 1))

    def choose(self, options):
        return options[self.number(0, len(options) - 1)]

    def sizes(self, count, low, high):
        return [self.number(low, high) for _ in range(count)]

    def named(self, value, role):
        name = f"v{len(self.values)}"
        self.values[name] = np.asarray(value)
        role.append(name)
        return name

    def constant(self, value, dtype=np.int64):
        return self.named(np.array(value, dtype), self.weights)

    def leaf(self, dtype, shape, role=None):
        dtype = np.dtype(dtype)
        value = np.array(self.random.integers(-8, 9, shape))
        value = np.array(value > 0 if dtype == np.bool_ else value / 2 if dtype.kind == "f" else value).astype(dtype)
        if self.is_awkward and dtype != np.bool_:
            awkward = self.random.choice(np.array(AWKWARD_FLOATS if dtype.kind == "f" else AWKWARD_INTEGERS), shape)
            value = np.where(self.random.random(shape) < self.choose([0, 0.2]), awkward.astype(dtype), value)
        return self.named(value, self.choose([self.inputs, self.weights]) if role is None else role)

    def partner(self, x):
        """Of the same type, and broadcasting to its shape."""
        alike = [n for n in self.results if (self.values[n].dtype, self.values[n].shape) == (x.dtype, x.shape)]
        shape = [self.choose([size, size, 1]) for size in x.shape[self.number(0, x.ndim) :]]
        return self.choose(alike) if self.number(0, 2) == 0 else self.leaf(x.dtype, shape)

    def attempt(self, step):
        name = self.results[-1] if self.number(0, 3) else self.choose(self.results)
        with contextlib.suppress(Unsuitable):
            step(name, self.values[name])

    def add(self, op, inputs, outputs=1, computes=False, **attributes):
        names = [f"r{len(self.nodes)}_{i}" for i in range(outputs)]
        node = helper.make_node(op, inputs, names, **attributes)
        require(not computes or all(is_tame(self.values[name]) for name in inputs if name))
        results = evaluate(node, self.values)
        require(all(0 < x.size < 3000 and x.ndim < 7 and (not computes or is_tame(x)) for x in results))
        self.nodes.append(node)
        self.values.update(zip(names, results, strict=True))
        self.results += names

    def axis(self, x):
        require(x.ndim > 0)
        return self.number(-x.ndim, x.ndim - 1)

    def arithmetic(self, name, x):
        op = self.choose(["Add", "Sub", "Sub", "Mul", "Div", "Mod", "Min", "Max"])
        operands = [name, self.partner(x)][:: self.choose([1, -1])]
        a, b = (self.values[operand] for operand in operands)
        if op in ("Div", "Mod") and not is_float(x):
            require(np.all(b != 0) and np.all(b != -1))
        if op in ("Min", "Max") and x.dtype == np.int64:
            require(np.all((a >> 32 != b >> 32) | (a >> 31 == b >> 31)))  # ONNX Runtime takes the low words as signed
        attributes = {"fmod": 1 if is_float(x) else self.number(0, 1)} if op == "Mod" else {}
        require(not attributes.get("fmod") or is_float(x) or (is_small(a) and is_small(b)))
        self.add(op, operands, computes=op not in ("Min", "Max"), **attributes)

    def comparison(self, name, x):
        tests = ["And", "Or", "Xor"] if x.dtype == np.bool_ else ["Less", "LessOrEqual", "Greater", "GreaterOrEqual"]
        self.add(self.choose([*tests, "Equal"]), [name, self.partner(x)])

    def where(self, name, x):
        self.add("Where", [self.leaf(bool, x.shape[self.number(0, x.ndim) :]), name, self.partner(x)])

    def cast(self, name, x):
        to = np.dtype(self.choose(TYPES))
        if is_float(x) and to.kind in "iu":
            wide = x.astype(np.float64)
            require(np.all((wide > np.iinfo(to).min - 1) & (wide < np.iinfo(to).max)))
        self.add("Cast", [name], to=helper.np_dtype_to_tensor_dtype(to))

    def unary(self, name, x):
        op = self.choose(["Neg", "Abs", "Floor", "Ceil", "Round", "Not", "IsNaN", "IsInf", "Sign", "Relu", "Clip"])
        require(op not in ("Sign", "Relu", "Clip") or is_ordered(x))
        limits = [self.leaf(x.dtype, []) for _ in range(2)] if op == "Clip" else []
        require(all(np.isfinite(self.values[limit]) for limit in limits) and (not limits or np.isfinite(x).all()))
        self.add(op, [name, *limits])

    def reduction(self, name, x):
        op = self.choose(["ReduceSum", "ReduceProd", "ReduceMax", "ReduceMin", "ArgMax", "ArgMin", "CumSum", "TopK"])
        axis, keep = self.axis(x), self.number(0, 1)
        if op in ("ReduceSum", "ReduceProd"):
            require(not is_float(x) or op == "ReduceSum" or x.shape[axis] < 3)
            require(is_float(x) or is_small(np.prod(x.astype(float), axis) if op == "ReduceProd" else x))
            return self.add(op, [name, self.constant([axis])], computes=True, keepdims=keep)
        if op == "CumSum":
            return self.add(op, [name, self.constant(axis)], computes=True, exclusive=keep, reverse=self.number(0, 1))
        require(is_ordered(x))
        if op == "TopK":
            return self.add(op, [name, self.constant([self.number(1, x.shape[axis])])], 2, axis=axis, largest=keep)
        if op.startswith("Arg"):
            return self.add(op, [name], axis=axis, keepdims=keep, select_last_index=self.number(0, 1))
        return self.add(op, [name, self.constant([axis])], keepdims=keep)

    def move(self, name, x):
        op = self.choose(["Transpose", "Reshape", "Slice", "Concat", "Pad", "Tile", "Expand", "Trilu", "Split"])
        axis = self.axis(x)
        if op == "Transpose":
            self.add(op, [name], perm=[int(i) for i in self.random.permutation(x.ndim)])
        elif op == "Reshape":
            self.add(op, [name, self.constant(self.random.permutation([*self.sizes(self.number(0, 3), 1, 4), -1]))])
        elif op == "Slice":
            step = self.choose([-2, -1, 1, 2, 3])
            bounds = [self.number(-9, 9), self.choose([self.number(-9, 9), step // abs(step) * (2**63 - 1)])]
            self.add(op, [name, *(self.constant([value]) for value in [*bounds, axis, step])])
        elif op == "Concat":
            shape = list(x.shape)
            shape[axis] = self.number(0, 3)
            self.add(op, [self.leaf(x.dtype, shape), name, name][: self.number(2, 3)], axis=axis)
        elif op == "Pad":
            pads = [self.number(0, min(size - 1, 2)) for size in x.shape * 2]
            mode = self.choose(["constant", "reflect", "edge", "wrap"])
            self.add(op, [name, self.constant(pads), self.leaf(x.dtype, [])], mode=mode)
        elif op == "Tile":
            self.add(op, [name, self.constant(self.sizes(x.ndim, 1, 2))])
        elif op == "Expand":
            self.add(op, [name, self.constant([self.number(1, 3), *(size if size > 1 else 3 for size in x.shape)])])
        elif op == "Trilu":
            self.add(op, [name, self.constant(self.number(-2, 2))], upper=self.number(0, 1))
        else:
            first = self.number(0, x.shape[axis])
            self.add(op, [name, self.constant([first, x.shape[axis] - first])], 2, axis=axis)

    def gather(self, name, x):
        if x.dtype in (np.int32, np.int64) and self.number(0, 1):
            indices = self.named(np.array(self.number(1, 9), x.dtype), self.weights)
            self.add("Mod", [name, indices])
            return self.add("Gather", [self.leaf(self.choose(TYPES), [9, 2]), self.results[-1]])
        axis, op = self.axis(x), self.choose(["Gather", "GatherElements"])
        shape = self.sizes(self.number(0, 2), 1, 4) if op == "Gather" else x.shape
        indices = np.array(
            self.random.integers(-x.shape[axis], x.shape[axis], shape), self.choose([np.int32, np.int64])
        )
        return self.add(op, [name, self.named(indices, self.choose([self.inputs, self.weights]))], axis=axis)

    def product(self, name, x):
        require(x.ndim > 0)
        self.add("MatMul", [name, self.leaf(x.dtype, [x.shape[-1], self.number(1, 9)])], computes=True)

    def window(self, name, x):
        require(3 <= x.ndim <= 4 and np.isfinite(x).all())
        op, axes = self.choose(["Conv", "ConvTranspose", "MaxPool", "Resize"]), x.ndim - 2
        kernel = self.sizes(axes, 1, 3)
        geometry = {"strides": self.sizes(axes, 1, 3), "pads": [self.number(0, size - 1) for size in kernel * 2]}
        if op == "Resize":
            scales = [1, 1, *(self.choose([1 / 3, 0.6, 1.2, 1.6, 2, 2.5]) for _ in kernel)]
            # ONNX Runtime copies an axis whose length stays, whatever its scale.
            require(all(int(size * scale) != size for size, scale in zip(x.shape[2:], scales[2:], strict=True)))
            rule = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
            return self.add(op, [name, "", self.constant(scales, np.float32)], **rule)
        if op == "MaxPool":
            require(is_float(x) or x.min() not in (-128, 0))  # for the lowest value, ONNX Runtime gives no index
            return self.add(op, [name], self.number(1, 2), kernel_shape=kernel, **geometry)
        channels = [self.number(1, 6), x.shape[1]][:: 1 if op == "Conv" else -1]
        weights = self.leaf(x.dtype, channels + kernel)
        require(np.isfinite(self.values[weights]).all())
        return self.add(op, [name, weights], computes=True, **geometry)

    def inexact(self, name, x):
        require(x.dtype == np.float32 and np.all(np.abs(x) <= 8))
        self.add(self.choose(["Exp", "Sqrt", "Log", "Tanh", "Erf", "Softmax", "Reciprocal", "Atan"]), [name])

    def write(self, folder):
        """Returns whether half storage must give the same answer."""
        used = {name for node in self.nodes for name in node.input}
        made = [name for node in self.nodes for name in node.output]
        inputs, weights, outputs = (
            [(name, self.values[name]) for name in names if (name in used) == wanted]
            for names, wanted in ((self.inputs, True), (self.weights, True), (made, False))
        )
        (folder / "test_data_set_0").mkdir(parents=True)
        onnx.save(model_of(self.nodes, inputs, outputs, weights), folder / "model.onnx")
        for kind, tensors in (("input", inputs), ("output", outputs)):
            for i, (name, value) in enumerate(tensors):
                onnx.save_tensor(numpy_helper.from_array(value, name), folder / f"test_data_set_0/{kind}_{i}.pb")
        is_in_range = all(np.all(np.abs(x[np.isfinite(x)]) <= 65504) for _, x in outputs if is_float(x))
        return is_in_range and all(fits_halves(self.values[name]) for name in used if name)


def main(command, folder, first, count):
    ort.set_default_logger_severity(4)
    np.seterr(all="ignore")
    shutil.rmtree(folder, ignore_errors=True)
    cases = {Path(folder, str(seed)): RandomGraph(seed) for seed in range(int(first), int(first) + int(count))}
    in_halves = [case for case, graph in cases.items() if graph.write(case)]
    failed = False
    # Each case has one profile for each precision.
    for offset, (precision, chosen) in enumerate((("fp32", list(cases)), ("fp16", in_halves))):
        for half, profile in enumerate(("native", "minimal")):
            line = [command, "check", "--elementwise", "--precision", precision, *chosen[(half + offset) % 2 :: 2]]
            done = subprocess.run(line, env={**os.environ, "GLTENSOR_PROFILE": profile}, capture_output=True, text=True)
            print(
                *(f"{precision}, {profile}: {row}" for row in done.stdout.splitlines() if row[:4] != "pass"), sep="\n"
            )
            failed |= done.returncode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
