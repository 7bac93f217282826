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
"$gltensor" check onnx/* tflite/*
