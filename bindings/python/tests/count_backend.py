"""usage: count_backend.py GLTENSOR [PATTERN]

Gives ONNX's node tests to its own runner, with gltensor.backend, and to `gltensor check`. The same ones must pass.
"""

import re
import subprocess
import sys
import unittest
import warnings
from pathlib import Path

import onnx.backend.test

import gltensor.backend


def passed_in_runner(names):
    with warnings.catch_warnings(action="ignore"):
        cases = onnx.backend.test.BackendTest(gltensor.backend).test_cases["OnnxBackendNodeModelTest"]
    results = {name: cases(f"{name}_cpu").run(unittest.TestResult()) for name in names}
    return {name for name, result in results.items() if result.wasSuccessful() and not result.skipped}


def main(command, pattern=""):
    folder = Path(onnx.backend.test.__file__).parent / "data/node"
    names = sorted(case.name for case in folder.iterdir() if re.search(pattern, case.name))
    check = [Path(command).resolve(), "check", "--elementwise", *names]
    printed = subprocess.run(check, cwd=folder, capture_output=True, text=True, check=False).stdout
    checked = set(re.findall(r"^pass +(\S+):", printed, re.MULTILINE))
    ran = passed_in_runner(names)
    print(f"Of {len(names)} tests, {len(ran)} pass in ONNX's runner, and {len(checked)} in gltensor check.")
    if not ran or ran != checked:
        sys.exit(f"Only in the runner: {sorted(ran - checked)}\nOnly in check: {sorted(checked - ran)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
