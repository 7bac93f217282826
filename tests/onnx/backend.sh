#!/usr/bin/env bash
# usage: backend.sh GLTENSOR [DATA_DIR]
# Runs ONNX's backend tests. Fails if one gives a wrong answer, or if one in backend-passing.txt does not pass.
set -euo pipefail
passing=$(cd "$(dirname "$0")" && pwd)/backend-passing.txt
gltensor=$(realpath "$1")
cd "${2:-/usr/share/libonnx-testdata/data}"

# Its status is 1, since the tests of other operators are refused. The last line shows that it came to the end.
results=$("$gltensor" check --elementwise {node,pytorch-converted,pytorch-operator}/*) || (($? == 1))
# Two answers hold the rounding of a float32 FFT, and the exact result misses them. They get the ordinary tolerance.
noisy='node/test_dft_inverse(_opset19)?'
while read -r name; do "$gltensor" check "$name"; done < <(sed -nE "s,^wrong +($noisy):.*,\\1,p" <<<"$results")
grep -E '^[0-9]+ passed, ' <<<"$results"
faults=$(
  grep '^wrong' <<<"$results" | grep -vE " $noisy:" || true
  # Another release of the tests has other names.
  while read -r name; do [[ -n ${2-} && ! -d $name ]] || echo "$name"; done <"$passing" |
    grep -vxFf <(sed -nE 's/^pass +([^:]+):.*/\1/p' <<<"$results") |
    while read -r name; do grep -F " $name:" <<<"$results" || echo "$name is gone"; done || true
)
[[ -z $faults ]] || {
  echo "$faults" >&2
  exit 1
}
