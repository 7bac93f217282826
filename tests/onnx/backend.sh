#!/usr/bin/env bash
# usage: backend.sh GLTENSOR [DATA_DIR]
# Runs ONNX's backend tests. Fails if one gives a wrong answer, or if one in backend-passing.txt does not pass.
set -euo pipefail
passing=$(cd "$(dirname "$0")" && pwd)/backend-passing.txt
gltensor=$(realpath "$1")
cd "${2:-/usr/share/libonnx-testdata/data}"

# Its status is 1, since the tests of other operators are refused. The last line shows that it came to the end.
results=$("$gltensor" check --elementwise {node,pytorch-converted,pytorch-operator}/*) || (($? == 1))
grep -E '^[0-9]+ passed, ' <<<"$results"
faults=$(
  grep '^wrong' <<<"$results" || true
  # Another release of the tests has other names.
  while read -r name; do [[ -n ${2-} && ! -d $name ]] || echo "$name"; done <"$passing" |
    grep -vxFf <(sed -nE 's/^pass +([^:]+):.*/\1/p' <<<"$results") |
    while read -r name; do grep -F " $name:" <<<"$results" || echo "$name is gone"; done || true
)
[[ -z $faults ]] || {
  echo "$faults" >&2
  exit 1
}
