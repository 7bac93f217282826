#!/usr/bin/env python3
"""Draws the half-precision figures of peers.py as SVG, beside the fastest peer's and each case's floor."""

import argparse
import html
import json
import math
from pathlib import Path
from typing import Any

LEFT, TOP, ROW, DECADE = 130, 50, 24, 170
SERIES = {"floor": "#999", "gltensor": "#0072b2", "fastest peer": "#d55e00"}


def floor_of(layers: list[dict[str, Any]], gflops: float, gtexels: float) -> float:
    """In ms, if each pass took only as long as its arithmetic or its writes do at the driver's best rates."""
    arithmetic = (layer["gflops"] * layer["ms"] / gflops for layer in layers)
    writes = (math.prod(layer["shape"]) / 4 / gtexels / 1e6 for layer in layers)
    return float(sum(map(max, arithmetic, writes)))


def draw(rows: dict[str, list[float]]) -> str:
    times = [ms for row in rows.values() for ms in row]
    first, last = math.floor(math.log10(min(times))), math.ceil(math.log10(max(times)))
    width, bottom = LEFT + (last - first) * DECADE + 30, TOP + len(rows) * ROW

    def place(ms: float) -> int:
        return round(LEFT + (math.log10(ms) - first) * DECADE)

    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for index, (name, colour) in enumerate(SERIES.items()):
        parts.append(f'<text x="{LEFT + index * 100}" y="20" fill="{colour}">&#9679; {name}</text>')
    for ms in (10.0**power for power in range(first, last + 1)):
        parts.append(f'<path d="M{place(ms)} {TOP - 15}V{bottom - 5}" stroke="#ddd"/>')
        parts.append(f'<text x="{place(ms)}" y="{bottom + 10}" text-anchor="middle">{ms:g} ms</text>')
    for index, (name, row) in enumerate(rows.items()):
        y = TOP + index * ROW
        parts.append(f'<text x="{LEFT - 10}" y="{y + 4}" text-anchor="end">{html.escape(name)}</text>')
        parts.append(f'<path d="M{place(min(row))} {y}H{place(max(row))}" stroke="#bbb"/>')
        for ms, colour in zip(row, SERIES.values(), strict=True):
            parts.append(f'<circle cx="{place(ms)}" cy="{y}" r="5" fill="{colour}"/>')
    size = f'width="{width}" height="{bottom + 20}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="what peers.py printed, with --peers")
    parser.add_argument("--gflops", type=float, required=True, help="the driver's best rate of arithmetic")
    parser.add_argument("--gtexels", type=float, required=True, help="and of half texels written")
    arguments = parser.parse_args()
    rows = {
        result["case"]: [
            floor_of(result["fp16"]["layers"], arguments.gflops, arguments.gtexels),
            result["fp16"]["median_ms"],
            min(peer["median_ms"] for peer in result["peers"].values()),
        ]
        for result in map(json.loads, arguments.results.read_bytes().splitlines())
    }
    print(draw(rows))


if __name__ == "__main__":
    main()
