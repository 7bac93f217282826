#!/usr/bin/env bash
# usage: schema.sh PLAN_OF_SQUARE.gltplan
# Reads saved plans with FlatBuffers' own compiler and plan.fbs, which must agree with the library's writer.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
flatc --json --strict-json -o "$work" "$root/src/saved/plan.fbs" -- "$1" "$root"/tests/model/*.gltplan

# usage: expect_in NAME TEXT...
expect_in() {
  local text
  for text in "${@:2}"; do
    grep -qF "$text" "$work/$1.json" || { echo "$1 has no $text" >&2 && exit 1; }
  done
}
expect_in "$(basename "$1" .gltplan)" '"version": 1' 'void compute()' '"holds": "Output"' '"name": "multiply"'
expect_in version1-decided '"action": "Count"' '"name": "rounds"' '"type": "Int64"' '"target": "any OpenGL ES 3.0 device"'
expect_in version1-tiled-halves '"precision": "Fp16"' '"storage": "FP16_COMPAT"' '"feeds"'
