#!/usr/bin/env python3
"""Times ONNX test cases with gltensor and with other engines on one driver, and prints a line of JSON for each.

docs/performance.md describes the cases, the traces and the program that replays them.
"""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

Report = dict[str, Any]
PRECISIONS = ("fp16", "fp32")
NO_DRIVER_CACHE = {"MESA_SHADER_CACHE_DISABLE": "true", "__GL_SHADER_DISK_CACHE": "0"}


def report_of(command: list[str | Path], environment: dict[str, str] | None = None) -> Report:
    output = subprocess.check_output(command, env={**os.environ, **(environment or {})})
    report: Report = json.loads(output)
    return report


def time_gltensor(program: Path, case: Path, precision: str, budget: float, time_starts: bool) -> Report:
    inputs = [part for file in sorted(case.glob("test_data_set_0/input_*.pb")) for part in ("-i", str(file))]
    job: list[str | Path] = [case / "model.onnx", *inputs, "--json", "--precision", precision]
    check: list[str | Path] = [program, "check", case, "--precision", precision]
    subprocess.run(check, check=True, stdout=sys.stderr)
    report = report_of([program, "bench", *job, "--layers"])
    with tempfile.TemporaryDirectory() as folder:
        cache = ["--cache", folder]
        if time_starts:
            once: list[str | Path] = [program, "bench", *job, "--runs", "1"]
            report["cold_ms"] = report_of(once, NO_DRIVER_CACHE)["first_run_ms"]
            starts = [report_of([*once, *cache])["first_run_ms"] for _ in range(4)]
            report["warm_ms"] = statistics.median(starts[1:])
        if budget > 0:
            report["tuning"] = report_of([program, "tune", *job, *cache, "--budget", str(budget)])
            subprocess.run([*check, *cache], check=True, stdout=sys.stderr)
            report["tuned_ms"] = report_of([program, "bench", *job, *cache])["median_ms"]
    return report


def time_peers(replay: Path, traces: Path, case: Path) -> dict[str, Report]:
    """By engine and setting. One whose replay fails, as it does on a wrong result, is left out."""
    reports: dict[str, Report] = {}
    for file in sorted(traces.glob(f"{case.name}.*.trace")):
        try:
            reports[file.suffixes[-2][1:]] = report_of([replay, file])
        except subprocess.CalledProcessError as error:
            print(f"{file.name} is left out: {error.output.decode().strip()}", file=sys.stderr)
    return reports


def time_onnxruntime(case: Path) -> float:
    onnx = importlib.import_module("onnx")
    session = importlib.import_module("onnxruntime").InferenceSession(case / "model.onnx")
    files = sorted(case.glob("test_data_set_0/input_*.pb"))
    arrays = [onnx.numpy_helper.to_array(onnx.load_tensor(file)) for file in files]
    inputs = {wanted.name: array for wanted, array in zip(session.get_inputs(), arrays, strict=True)}
    times: list[float] = []
    while len(times) < 5 or sum(times) < 0.5:
        start = time.perf_counter()
        session.run(None, inputs)
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gltensor", type=Path, help="the command")
    parser.add_argument("cases", type=Path, nargs="+", help="folders of model.onnx and test_data_set_0")
    parser.add_argument("--peers", type=Path, nargs=2, metavar=("REPLAY", "TRACES"))
    parser.add_argument("--tune", type=float, default=0, metavar="SECONDS", help="the budget for each case")
    parser.add_argument("--starts", action="store_true", help="time the first result, with no cache and a warm one")
    parser.add_argument("--precision", choices=PRECISIONS, help="only this one")
    parser.add_argument("--onnxruntime", action="store_true", help="time ONNX Runtime on the CPU too")
    arguments = parser.parse_args()

    for case in arguments.cases:
        result: Report = {"case": case.name}
        for precision in [arguments.precision] if arguments.precision else PRECISIONS:
            result[precision] = time_gltensor(arguments.gltensor, case, precision, arguments.tune, arguments.starts)
        if arguments.peers:
            result["peers"] = time_peers(arguments.peers[0], arguments.peers[1], case)
        if arguments.onnxruntime:
            result["onnxruntime_ms"] = time_onnxruntime(case)
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
