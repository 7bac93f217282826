import runpy
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
from support import ROOT, SAMPLES, model_bytes, raises

import gltensor
import gltensor.backend


def script(runtime, file, shape):
    """As one that was written for ONNX Runtime."""
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(str(file), options, providers=["CPUExecutionProvider"])
    x = np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)
    [y] = session.run([session.get_outputs()[0].name], {session.get_inputs()[0].name: x})
    return [(port.name, port.type, port.shape) for port in session.get_inputs()], y


@pytest.mark.parametrize(
    ("name", "shape"), [("ppocr-cls.onnx", (2, 3, 48, 192)), ("oww-embedding.onnx", (1, 76, 32, 1))]
)
def test_a_script_moves_over_by_its_import(name, shape):
    their_inputs, expected = script(onnxruntime, SAMPLES / name, shape)
    our_inputs, found = script(gltensor, SAMPLES / name, shape)
    assert our_inputs == their_inputs
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    assert np.linalg.norm(found - expected) < 1e-4 * np.linalg.norm(expected)


def test_a_session_gives_the_outputs_that_are_named():
    halves = {"a": ("int64", [1]), "b": ("int64", [1])}
    session = gltensor.InferenceSession(model_bytes("Split", {"x": ("int64", [2])}, halves, num_outputs=2))
    assert session.get_outputs() == [gltensor.NodeArg(name, "tensor(int64)", [1]) for name in "ab"]
    assert session.run(None, {"x": [5, 6]}) == [5, 6]
    assert session.run(["b", "a"], {"x": [5, 6]}) == [6, 5]
    with raises("UNKNOWN_NAME", "no output 'c'"):
        session.run(["c"], {"x": [5, 6]})


def test_the_backend_runs_nodes_and_knows_its_limits():
    node = onnx.helper.make_node("Clip", ["x", "", "most"], ["y"])
    outputs = gltensor.backend.run_node(node, [np.int32([1, 9]), np.int32(4)])
    assert outputs[0].tolist() == outputs["y"].tolist() == [1, 4]
    strings = onnx.load_from_string(model_bytes("StringNormalizer", {"x": ("O", [1])}, {"y": ("O", [1])}))
    assert not gltensor.backend.is_compatible(strings)
    assert not gltensor.backend.supports_device("CUDA")


def test_the_example_finds_the_person(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["selfie.py", str(SAMPLES / "selfie.tflite"), str(SAMPLES / "astronaut.png")])
    runpy.run_path(str(ROOT / "examples/selfie.py"), run_name="__main__")
    # TensorFlow Lite's mask of this photo has a mean of 0.5404.
    assert capsys.readouterr().out == "from an array: 54%\nfrom a texture: 54%\nfrom a saved plan: 54%\n"
