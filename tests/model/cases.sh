#!/usr/bin/env bash
# usage: cases.sh GLTENSOR
# Checks the cases that tests/onnx/cases.py and tests/tflite/cases.py have written, from the archives beside them.
set -euo pipefail
gltensor=$(realpath "$1")
tests=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
for format in onnx tflite; do tar -xzf "$tests/$format/cases.tar.gz"; done
# In these, data decides the shape of more than an output.
unsaved=(onnx/{detector,loops,selections} tflite/data_decides_shapes-float)
"$gltensor" check "${unsaved[@]}"
rm -r "${unsaved[@]}"
"$gltensor" check --saved-plan onnx/* tflite/*
