#!/usr/bin/env python3
"""Prints what the compilers of phones' GPUs make of each model's shaders. docs/mobile.md describes the figures."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
GPUS = ("v3d-4.2", "v3d-7.1", "mali-t860", "mali-g52", "mali-g57", "adreno-530", "adreno-630")
STATISTICS = {"V3D_DEBUG": "shaderdb", "BIFROST_MESA_DEBUG": "shaderdb", "IR3_SHADER_DEBUG": "fs"}
IN_ORDER = {"GALLIUM_THREAD": "0"}
SYNONYMS = {"instr": "inst", "max_waves": "threads", "max-temps": "registers", "full": "registers"}
LOOP = re.compile(r"for \(int step = 0;[^}]*}")
Counts = dict[str, float]


@dataclass
class Program:
    whole: Counts
    with_loop_twice: Counts

    def work(self, steps: int) -> float:
        """Of one fragment. Mali's pipes run side by side, so there it is the cycles of the busiest."""
        pipes = [name for name in ("arith", "fma", "cvt", "sfu", "t", "ldst", "ls") if name in self.whole]
        in_loop = {name: max(self.with_loop_twice[name] - self.whole[name], 0) for name in pipes or ["inst"]}
        return max(self.whole[name] + count * max(steps - 1, 0) for name, count in in_loop.items())


def counts_in(report: str) -> Counts:
    """Of the last fragment shader in it, which is the variant that was drawn with. Adreno's takes several lines."""
    lines = re.findall(r"(?:FRAGMENT shader|FRAG prog [\d/]+): (.*)", report)
    pairs = re.findall(r"([\d.]+) ([a-z_-]+)(?:,|$| used)", ",".join(lines))
    counts = {SYNONYMS.get(name, name): float(number) for number, name in pairs}
    spills = re.findall(r"(\d+):\d+ spills", report)
    return {**counts, "spills": int(spills[-1]) if spills else len(re.findall(r"\bstp\.", report))}


def compile_all(gpu: str, sources: list[str]) -> list[Counts]:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.frag") for number in range(len(sources))]
        for file, source in zip(files, sources, strict=True):
            file.write_text(source)
        command: list[str | Path] = [ROOT / "scripts/on-driver", gpu, ROOT / "build/phones/tests/compile_shaders"]
        environment = {**os.environ, **STATISTICS, **IN_ORDER}
        done = subprocess.run([*command, *files], env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{gpu}: {done.stderr[-2000:]}")
    return [counts_in(report) for report in done.stderr.split("\n== ")[-len(sources) :]]


def programs_of(gpu: str, sources: list[str]) -> list[Program]:
    """A compiler counts a loop once. What a second copy of it adds is the cost of each further step."""
    doubled = [LOOP.sub(r"\g<0>\g<0>", source) for source in sources]
    distinct = list(dict.fromkeys(sources + doubled))
    counts = dict(zip(distinct, compile_all(gpu, distinct), strict=True))
    return [Program(counts[whole], counts[twice]) for whole, twice in zip(sources, doubled, strict=True)]


def summary_of(passes: list[dict[str, Any]], programs: list[Program]) -> dict[str, Any]:
    work = [programs[one["program"]].work(one["steps"]) * one["fragments"] for one in passes]
    threads = [programs[one["program"]].whole["threads"] for one in passes]
    return {
        "programs": len(programs),
        "work": round(sum(work)),
        "unit": "instructions" if "inst" in programs[0].whole else "cycles",
        "work_per_multiply_add": round(sum(work) / sum(one["operations"] / 2 for one in passes), 4),
        "most_registers": max(program.whole["registers"] for program in programs),
        "mean_threads": round(sum(share * count for share, count in zip(work, threads, strict=True)) / sum(work), 1),
        "programs_that_spill": [number for number, program in enumerate(programs) if program.whole["spills"] > 0],
    }


def measure(gltensor: Path, gpu: str, case: Path, arithmetic: str) -> dict[str, Any]:
    inputs = [part for file in sorted(case.glob("test_data_set_0/input_*.pb")) for part in ("-i", str(file))]
    options = ["--target", gpu, "--precision", "fp16", "--arithmetic", arithmetic, "--json"]
    with tempfile.TemporaryDirectory() as folder:
        command: list[str | Path] = [gltensor, "explain", case / "model.onnx", *inputs, *options, "--glsl", folder]
        plan = json.loads(subprocess.check_output(command))
        sources = [Path(folder, f"program_{number}.frag").read_text() for number in range(plan["programs"])]
    return {"gpu": gpu, "case": case.name, **summary_of(plan["plan"], programs_of(gpu, sources))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gltensor", type=Path, help="the command, built for this machine")
    parser.add_argument("cases", type=Path, nargs="+", help="folders of model.onnx and test_data_set_0")
    parser.add_argument("--gpu", choices=GPUS, action="append", help="by default, all")
    parser.add_argument("--arithmetic", choices=("fp32", "fp16"), default="fp16")
    arguments = parser.parse_args()
    jobs = [(gpu, case) for gpu in arguments.gpu or GPUS for case in arguments.cases]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for result in pool.map(lambda job: measure(arguments.gltensor, job[0], job[1], arguments.arithmetic), jobs):
            print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
