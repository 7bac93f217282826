import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import SAMPLES, model_bytes, raises, unary

import gltensor

GRID = np.arange(120, dtype=np.float32).reshape(4, 5, 6)
UNALIGNED = np.frombuffer(b"\0" + GRID.tobytes(), np.float32, offset=1)
FIELD = np.rec.fromarrays([np.zeros(3, np.uint8), np.float32([1, 2, 3])])["f1"]


def difference():
    ports = {"a": ("float32", ["n", 2]), "b": ("float32", [None, 2])}
    return gltensor.Model(model_bytes("Sub", ports, {"y": ("float32", None)}))


@pytest.mark.parametrize(
    "x",
    [
        GRID,
        GRID.T,
        np.asfortranarray(GRID),
        GRID[::-1, ::2, 1:],
        np.broadcast_to(GRID[0, 0], (3, 6)),
        GRID.astype(">f4"),
        GRID.astype(np.float64),
        GRID.astype(np.int16),
        UNALIGNED,
        FIELD,
        GRID[:0],
        GRID[1, 2, 3],
        [[1, 2.5]],
    ],
)
def test_arrays_of_any_stride_order_and_type_are_right(x):
    y = gltensor.Model(unary("Neg")).run({"x": x})["y"]
    assert_array_equal(y, -np.asarray(x, np.float32), strict=True)
    assert y.flags.writeable


@pytest.mark.parametrize(
    "dtype",
    ["float16", "float32", "float64", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "bool"],
)
def test_every_type_comes_back_as_it_is_declared(dtype):
    ends = [np.iinfo(dtype).min, np.iinfo(dtype).max] if "int" in dtype else [0.5, -3]
    x = np.array([ends, [0, 1]], dtype)
    model = gltensor.Model(unary("Transpose", dtype))
    assert model.inputs[0].dtype == model.outputs[0].dtype == dtype
    assert_array_equal(model.run(x)["y"], x.T, strict=True)


def test_an_array_that_changes_between_runs_is_read_again_and_is_never_shared():
    model = gltensor.Model(unary("Identity"))
    x = np.ones(3, np.float32)
    first = model.run(x)["y"]
    x[0] = 7
    assert model.run(x)["y"].tolist() == [7, 1, 1]
    assert first.tolist() == [1, 1, 1]


def test_an_input_that_decides_a_shape_may_change_in_place():
    ports = {"x": ("float32", [6]), "sizes": ("int64", [2])}
    model = gltensor.Model(model_bytes("Reshape", ports, {"y": ("float32", None)}))
    sizes = np.array([0, 0])
    for wanted in [(2, 3), (3, 2), (2, 3)]:
        sizes[:] = wanted
        assert model.run([np.zeros(6), sizes])["y"].shape == wanted


def test_inputs_go_by_name_or_in_order():
    model = difference()
    assert [(port.name, port.shape) for port in model.inputs] == [("a", ("n", 2)), ("b", (None, 2))]
    assert model.run({"b": [[1, 1]], "a": [[5, 3]]})["y"].tolist() == [[4, 2]]
    assert model.run([[[5, 3]], [[1, 1]]])["y"].tolist() == [[4, 2]]


def test_mistakes_have_our_codes(tmp_path):
    model, row = difference(), [[1, 2]]
    with raises("UNBOUND", "'b'"):
        model.run({"a": row})
    with raises("UNKNOWN_NAME", "no input 'c'"):
        model.run({"a": row, "c": row})
    with raises("INVALID_ARGUMENT", "1 inputs"):
        model.run(np.array(row))
    with raises("SHAPE_MISMATCH", '"a"'):
        model.run([[1, 2], row])
    with raises("TYPE_MISMATCH", "complex"):
        model.run([np.array(row) * 1j, row])
    with raises("TYPE_MISMATCH", "float64"):
        gltensor.Model(unary("Neg", "int32")).run([[0.5]])
    with raises("TYPE_MISMATCH", "cannot hold"):
        gltensor.Model(unary("Identity", "uint8")).run([[256]])
    with raises("BAD_FILE", "absent.*cannot be opened"):
        gltensor.Model(tmp_path / "absent-\udcff.onnx")
    with raises("UNSUPPORTED", "StringNormalizer"):
        gltensor.Model(unary("StringNormalizer"))
    with raises("INVALID_ARGUMENT", "fp8"):
        gltensor.Model(unary("Neg"), precision="fp8")


def test_an_error_crosses_to_another_process():
    error = pickle.loads(pickle.dumps(gltensor.Error(gltensor.ErrorCode.UNBOUND, "cause")))
    assert (error.code, str(error)) == (gltensor.ErrorCode.UNBOUND, "cause")


def test_halves_come_near_floats():
    x = np.random.default_rng(0).uniform(-1, 1, (1, 76, 32, 1))
    [[floats], [halves]] = (
        gltensor.Model(SAMPLES / "oww-embedding.tflite", precision=p).run(x).values() for p in ("fp32", "fp16")
    )
    assert 1e-5 < np.linalg.norm(halves - floats) / np.linalg.norm(floats) < 3e-2


@pytest.mark.parametrize("portable", [False, True])
def test_a_saved_plan_runs_as_its_model_does(tmp_path, portable):
    file = tmp_path / "ü.gltplan"
    gltensor.Model(unary("Transpose", "uint32", [2, 2])).save_plan(file, portable=portable)
    x = np.uint32([[1, 2**32 - 1], [3, 4]])
    with gltensor.Context(minimal=portable) as context:
        for source in (file, str(file), file.read_bytes()):
            assert_array_equal(gltensor.Plan(source, context=context).run({"x": x})["y"], x.T, strict=True)
    with raises("BAD_FILE", "truncated"):
        gltensor.Plan(file.read_bytes()[:-1])
    with raises("UNBOUND", '"a"'):
        difference().save_plan(file)


def test_textures_go_in_and_come_out_as_pictures():
    model = gltensor.Model(unary("Neg", shape=[1, 3, 4, 4]))
    camera = gltensor.Texture.from_array(np.full((8, 16, 3), [255, 51, 0], np.uint8))
    assert_allclose(model.run(camera)["y"][0, :, 0, 0], [-1, -0.2, 0], atol=1e-6)

    scaled = {"mean": 127.5, "std": [127.5] * 3, "bgr": True, "fit": "pad"}
    assert_allclose(model.run(gltensor.Picture(camera, **scaled))["y"][0, 2, :, 0], [1, -1, -1, 1], atol=1e-6)
    screen = gltensor.Texture(4, 2)
    assert model.run(gltensor.Picture(camera, **scaled), into={"y": gltensor.Picture(screen, **scaled)}) == {}
    assert (screen.read() == [0, 204, 255, 255]).all()
    with raises("SHAPE_MISMATCH", "does not take a picture"):
        gltensor.Model(unary("Neg", shape=[5])).run(camera)
    with gltensor.Context() as other, raises("WRONG_CONTEXT", "context"):
        model.run(gltensor.Texture(4, 4, context=other))


def test_grey_textures_serve_both_ways():
    grey = gltensor.Texture.from_array(np.full((6, 6), 51, np.uint8))
    assert_allclose(gltensor.Model(unary("Identity", shape=[1, 6, 6, 3])).run(grey)["y"], 0.2, atol=1e-6)
    gltensor.Model(unary("Abs")).run(np.full((1, 1, 3, 3), -0.6), into={"y": grey})
    assert (grey.read() == 153).all()


def test_a_cache_that_cannot_be_written_is_a_warning(tmp_path):
    (tmp_path / "file").touch()
    with gltensor.Context(cache_folder=tmp_path / "file/cache") as context:
        model = gltensor.Model(unary("Neg"), context=context)
        with pytest.warns(RuntimeWarning, match="cannot be written"):
            model.run([[1]])
    with raises("INVALID_STATE", "closed"):
        model.run([[1]])
