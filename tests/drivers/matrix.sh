#!/usr/bin/env bash
# usage: matrix.sh drivers|some-drivers
# The matrix of docs/mobile.md, or the short part of it that CI runs. It needs the release build.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/phases.sh

# usage: draws_right DRIVER FILTER
draws_right() {
  seq 0 $(($(nproc) - 1)) | xargs -P 0 -I{} env GTEST_TOTAL_SHARDS="$(nproc)" GTEST_SHARD_INDEX={} \
    scripts/on-driver "$1" build/release/tests/gltensor_gpu_tests --gtest_brief=1 --gtest_filter="$2"
}

# usage: build_for_arm TARGET...
build_for_arm() {
  scripts/on-driver llvmpipe-arm64
  cmake --preset phones --log-level=WARNING >/dev/null
  cmake --build build/phones --parallel "$(nproc)" --target "$@" | tail -n 30
}

# In debug mode, any GL error fails the command.
runs_every_network() {
  local model options
  for model in 'ppocr-det.onnx --size 192x96' 'ppocr-cls.onnx --size 192x48' oww-embedding.onnx; do
    for options in '--precision fp32' '--precision fp16' '--arithmetic fp16'; do echo "build/samples/$model $options"; done
  done | GLTENSOR_DEBUG=1 xargs -P "$(nproc)" -L 1 scripts/on-driver "$1" build/phones/gltensor bench --runs 1 |
    grep -E '^(renderer|programs_compiled)' | sort | uniq -c
}

nothing_spills() {
  local gpus=(--gpu mali-g52 --gpu adreno-630) # V3D's compiler takes minutes under qemu
  mkdir -p build/drivers/oww-embedding
  cp build/samples/oww-embedding.onnx build/drivers/oww-embedding/model.onnx
  bench/shader_stats.py build/release/gltensor build/drivers/oww-embedding "${gpus[@]}" | tee build/drivers/statistics
  [[ $(grep -c '"programs_that_spill": \[\]' build/drivers/statistics) == 2 ]]
}

# Some of the tests, since qemu emulates the driver's compiler too, and is slow.
reports_as_from_a_phone() {
  local -x GTEST_FILTER='Texture.*:Transfer.*:Filter.*:Tensor.*:Plan.Runs*:Matmul.*:Tflite*'
  PATH=$PWD/tests/android/bin:$PATH GLTENSOR_TEST_DEVICE=$PWD/build/drivers/device GLTENSOR_ANDROID_BUILD=build/phones \
    scripts/android | tee build/drivers/report.md
  [[ $(grep -cE '^(\[  PASSED  \] [0-9]{2,} tests|median_ms)' build/drivers/report.md) == 4 ]]
}

scripts/samples
if [[ $1 == some-drivers ]]; then
  for driver in angle zink; do
    phase "some drivers: $driver" draws_right $driver 'Texture*:Transfer*:Filter*:Plan.Runs*:RealNetworks.*/embedding_fp16'
  done
  phase "some drivers: build for Arm" build_for_arm compile_shaders
  phase "some drivers: Mali and Adreno compile a network" nothing_spills
  exit
fi

# The command's tests are of no driver. ANGLE's libEGL.so takes the name of the stand-in for Android's.
phase "drivers: angle" draws_right angle '-Command.*:HardwareBuffers.*'
phase "drivers: zink" draws_right zink '-Command.*'
phase "drivers: build for Arm" build_for_arm gltensor_cli gltensor_gpu_tests compile_shaders
for gpu in v3d-4.2 v3d-7.1 mali-t860 mali-g52 mali-g57 mali-g610 adreno-530 adreno-630; do
  phase "drivers: $gpu" runs_every_network $gpu
done
phase "drivers: the cross-built tests, through scripts/android" reports_as_from_a_phone
