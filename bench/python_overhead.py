#!/usr/bin/env python3
"""usage: python_overhead.py libnative_run.so MODEL [RUNS]

Prints what Python adds to a run of a model with one float input. Runs from C++ and from Python take turns.
"""

import ctypes
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np

import gltensor


def timed(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def main(library: str, file: str, runs: str = "5000") -> None:
    native = ctypes.CDLL(library).time_native_run
    native.restype = ctypes.c_double
    model, session = gltensor.Model(file), gltensor.InferenceSession(file)
    x = np.ones([size for size in model.inputs[0].shape or () if isinstance(size, int)], np.float32)
    feed = {model.inputs[0].name: x}
    ways: dict[str, Callable[[], float]] = {
        "C++": lambda: native(file.encode(), ctypes.c_void_p(x.ctypes.data)),
        "Model.run": lambda: timed(lambda: model.run(feed)),
        "InferenceSession.run": lambda: timed(lambda: session.run(None, feed)),
    }
    # In short stretches, so that each way finds the caches as its own last run left them.
    stretch = 50
    times: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(int(runs) // stretch):
        for name, way in ways.items():
            times[name] += [way() * 1e6 for _ in range(stretch)]
    print(gltensor.default_context().renderer)
    for name in ways:
        median = statistics.median(times[name])
        print(f"{name:22} {median:8.1f} us  {median - statistics.median(times['C++']):+6.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
