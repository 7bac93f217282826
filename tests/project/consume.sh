#!/usr/bin/env bash
# usage: consume.sh installed|subproject BUILD_DIR COMPILER
# Builds and runs an example as a user's project would.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
example=$root/examples/first_filter.cc
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

build_with_cmake() {
  cmake -S "$root/tests/project/consumer" -B "$work/build" -G Ninja --log-level=WARNING -DEXAMPLE="$example" "$@"
  cmake --build "$work/build" >/dev/null
  [[ $("$work/build/consumer") == "red: 0.625"* ]]
}

if [[ $1 == subproject ]]; then
  build_with_cmake -DCMAKE_CXX_COMPILER="$3" -DGLTENSOR_SOURCE="$root" -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
  exit
fi

# Moved after it is installed, which must not matter.
cmake --install "$2" --prefix "$work/staging" >/dev/null
mv "$work/staging" "$work/prefix"
build_with_cmake -DCMAKE_CXX_COMPILER="$3" -DCMAKE_PREFIX_PATH="$work/prefix"

PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name gltensor.pc)")
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs gltensor)
"$3" -std=c++20 "$example" "${flags[@]}" -o "$work/with_pkg_config"
[[ $("$work/with_pkg_config") == "red: 0.625"* ]]

if [[ -f $PKG_CONFIG_PATH/gltensor-onnx.pc ]]; then
  read -ra flags < <(pkg-config --cflags --libs gltensor-onnx)
  "$3" -std=c++20 "$root/examples/model.cc" "${flags[@]}" -o "$work/model"
  cmake -S "$root/tests/project/consumer" -B "$work/build" -DEXAMPLE="$root/examples/model.cc" -DLIBRARY=onnx >/dev/null
  cmake --build "$work/build" >/dev/null
  for program in model build/consumer; do
    [[ $("$work/$program" "$root/tests/project/square.onnx") == "first: 0.25"* ]]
  done
fi
[[ ! -x $2/gltensor ]] || "$work/prefix/bin/gltensor" --version

# Each public header compiles alone.
find "$work/prefix/include" -name '*.h' -exec "$3" -std=c++20 -fsyntax-only -I "$work/prefix/include" -x c++-header {} +
