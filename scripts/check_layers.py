#!/usr/bin/env python3
"""Fails if a file includes a layer that it may not, even indirectly, or if GL shows where it must not."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from includes import ROOT, included_by, reached_from

# What each folder may reach, beside itself and what those in its list may. "api" is include/gltensor.
USES: dict[str, list[str]] = {
    "api/core": [],
    "api/gl": ["api/core"],
    "api/runtime": ["api/gl"],
    "api": ["api/runtime"],
    "api/vision": ["api/runtime"],
    "api/model": ["api"],
    "api/onnx": ["api/model"],
    "api/tflite": [],
    "api/c": [],
    "core": ["api/core"],
    "gl/platform": ["core", "api/gl", "GLAD"],
    "gl/device": ["gl/platform"],
    "gl/resources": ["gl/device"],
    "gl/glsl": ["core", "api/gl"],
    "gl/programs": ["gl/resources", "gl/glsl"],
    "gl/public": ["gl/programs"],
    "graph": ["core"],
    "compiler/script.h": ["graph"],
    "compiler": ["compiler/script.h", "gl/glsl"],
    "runtime/access.h": ["graph", "api/runtime"],
    "runtime": ["runtime/access.h", "compiler", "gl/public"],
    "flat": ["core"],
    "saved/plan_writer.h": ["compiler/script.h", "api/runtime"],
    "saved": ["saved/plan_writer.h", "runtime", "flat"],
    "ops/composed.h": ["api/runtime"],
    "ops": ["runtime/access.h", "ops/composed.h"],
    "vision": ["ops", "api/vision"],
    "ops/gl": ["ops", "runtime"],
    "model": ["runtime/access.h", "ops/composed.h", "saved/plan_writer.h", "api/model"],
    "onnx": ["model", "api/onnx"],
    "tflite": ["model", "flat", "api/tflite"],
    "formats": ["onnx", "tflite"],
    "cli": ["core", "api/vision", "api/onnx", "api/tflite"],
    "c": ["core", "api/model", "api/c"],
    "GLAD": [],
}
GL_HEADER = re.compile(r"^(glad|EGL|GLES\d?|KHR)/")
GL_CALL = re.compile(r"\bgl\(\)|\bGL_[A-Z]+")
RENDERER_TEST = re.compile(r"renderer(\.(?!c_str)| *[=!]=)")


def layer_of(file: Path | str) -> str | None:
    """Nothing for a header of the standard library, or of another project than GL."""
    if isinstance(file, str):
        return "GLAD" if GL_HEADER.match(file) else None
    name = re.sub(r"^src/", "", re.sub(r"^include/gltensor", "api", file.relative_to(ROOT).as_posix()))
    innermost: str = max((layer for layer in USES if f"{name}/".startswith(f"{layer}/")), key=len, default=name)
    return innermost


def allowed_in(layer: str) -> set[str]:
    return {layer}.union(*(allowed_in(lower) for lower in USES[layer]))


def faults_in(file: Path) -> Iterator[str]:
    layer = layer_of(file)
    if layer not in USES:
        yield "it is in no layer"
        return
    allowed = allowed_in(layer) | {None}
    for reached, includer in reached_from(file).items():
        if layer_of(reached) not in allowed and layer_of(includer) in allowed:
            yield f"it reaches {layer_of(reached)}, through {includer.relative_to(ROOT)}"
    if layer == "api/c":
        return
    if layer.startswith("api"):
        foreign = [name for name in included_by(file) if isinstance(name, str) and re.search("[/.]", name)]
        yield from (f"a public header may not include {name}" for name in foreign)
        return
    text = file.read_text()
    if not layer.startswith("gl/") and GL_CALL.search(text):
        yield "only src/gl may call GL"
    if file.name != "target.cc" and RENDERER_TEST.search(text):
        yield "only core/target.cc may look at a renderer's name"


def main() -> int:
    files = [file for top in ("include", "src") for file in (ROOT / top).rglob("*") if file.suffix in (".h", ".cc")]
    faults = sorted({f"{file.relative_to(ROOT)}: {fault}" for file in files for fault in faults_in(file)})
    if faults:
        print("These break the layers of docs/architecture.md:", *faults, sep="\n", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
