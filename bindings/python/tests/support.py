import contextlib
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from onnx import helper

import gltensor

ROOT = Path(__file__).parents[3]
SAMPLES = ROOT / "build/samples"
SQUARE = ROOT / "tests/project/square.onnx"


def model_bytes(operator, inputs, outputs, **attributes):
    """One node. Its inputs and outputs map each name to a type and a shape."""

    def declared(ports):
        return [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
            for name, (dtype, shape) in ports.items()
        ]

    node = helper.make_node(operator, list(inputs), list(outputs), **attributes)
    graph = helper.make_graph([node], "graph", declared(inputs), declared(outputs))
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9).SerializeToString()


def unary(operator, dtype="float32", shape=None):
    return model_bytes(operator, {"x": (dtype, shape)}, {"y": (dtype, shape)})


@contextlib.contextmanager
def raises(code, match):
    with pytest.raises(gltensor.Error, match=match) as caught:
        yield
    assert caught.value.code is gltensor.ErrorCode[code]


def run_script(script):
    """In a process of its own, which must end in time and cleanly. Returns what it printed."""
    start = f"import os, sys, threading, gltensor, numpy as np\nSQUARE = {str(SQUARE)!r}\n"
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", start + textwrap.dedent(script)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
