#!/usr/bin/env bash
# usage: build.sh
# Builds the package into dist, and the demo page into build/web/site. It needs Emscripten and Node.js on the PATH.
set -euo pipefail
cd "$(dirname "$0")"
root=$(cd ../.. && pwd)
work=$root/build/web
site=$work/site

[[ -f $work/wasm/build.ninja ]] || emcmake cmake -S . -B "$work/wasm" -G Ninja --log-level=WARNING >/dev/null
cmake --build "$work/wasm" --parallel "$(nproc)"
[[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --loglevel=error --no-audit --no-fund
rm -rf dist "$site" "$work/cases"
npx tsc
[[ $work/gltensor.wasm -nt $work/wasm/gltensor.wasm ]] ||
  wasm-opt -Oz --strip-debug --strip-producers --strip-target-features "$work/wasm/gltensor.wasm" -o "$work/gltensor.wasm" \
    --enable-{exception-handling,bulk-memory,sign-ext,nontrapping-float-to-int,mutable-globals,multivalue,reference-types}
cp "$work/gltensor.wasm" "$root/LICENSE" dist

npx tsc -p demo
mkdir "$site/samples" "$work/cases"
cp -r dist "$site/gltensor"
cp demo/{index.html,style.css} "$site"
"$root/scripts/samples" selfie.tflite astronaut.png
cp "$root"/build/samples/{selfie.tflite,astronaut.png} "$site/samples"
for format in onnx tflite; do tar -xzf "$root/tests/$format/cases.tar.gz" -C "$work/cases"; done
node tools/pack-cases.ts "$site/cases" "$work"/cases/tflite/*-float
