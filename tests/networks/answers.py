#!/usr/bin/env python3
"""Checks that the .npy files here are ONNX Runtime's answers for networks_test.cc, or with --write, makes them."""

import sys
from pathlib import Path

import numpy as np
import onnxruntime
from PIL import Image

HERE = Path(__file__).resolve().parent
SAMPLES = HERE.parents[1] / "build" / "samples"


def page(left: int, top: int, width: int, height: int) -> np.ndarray:
    grey = np.asarray(Image.open(SAMPLES / "page.png"))[top : top + height, left : left + width]
    return np.broadcast_to(grey / 127.5 - 1, (1, 3, height, width))


def sound() -> np.ndarray:
    """A rising tone over a hiss, as 16-bit samples."""
    i = np.arange(12560)
    return (np.round(8000 * np.sin(i * i / 16384)) + i * i % 2003 - 1001)[None]


def run(name: str, x: np.ndarray) -> np.ndarray:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(SAMPLES / f"{name}.onnx", options)
    return session.run(None, {session.get_inputs()[0].name: x.astype(np.float32)})[0]


def main() -> None:
    mel = run("oww-mel", sound())
    answers = {
        "ppocr-det": run("ppocr-det", page(0, 0, 192, 96)),
        # A line of text, and a patch of bare paper, whose direction is in doubt.
        "ppocr-cls": run("ppocr-cls", np.concatenate([page(0, 0, 192, 48), page(192, 118, 192, 48)])),
        "oww-mel": mel,
        "oww-embedding": run("oww-embedding", mel.reshape(1, 76, 32, 1) / 10 + 2),
    }
    for name, answer in answers.items():
        file = HERE / f"{name}.npy"
        if sys.argv[1:] == ["--write"]:
            np.save(file, answer)
        error = np.linalg.norm(np.load(file) - answer) / np.linalg.norm(answer)
        print(f"{file.name} is within {error:.1e} of ONNX Runtime {onnxruntime.__version__}")
        if not error < 1e-4:
            sys.exit(f"{file} is not ONNX Runtime's answer")


if __name__ == "__main__":
    main()
