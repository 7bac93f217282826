#!/usr/bin/env bash
# usage: as_users_build.sh
# Builds the working tree in the ways of docs/building.md, in a clean copy: each file alone, but without optimising.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/phases.sh
source "$root/scripts/phases.sh"
work=$root/build/plain
export CMAKE_BUILD_TYPE=None CXXFLAGS=-Werror

make_repository() {
  rm -rf "$work"
  git init --quiet --bare --initial-branch=main "$work/gltensor.git"
  local git=(git --git-dir="$work/gltensor.git" --work-tree="$root" -C "$root")
  "${git[@]}" add --all
  "${git[@]}" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit --quiet --message=Snapshot
  git clone --quiet "$work/gltensor.git" "$work/clone"
}

# usage: consume FOLDER CMAKE_OPTION...
consume() {
  cmake -S "$root/tests/project/consumer" -B "$work/$1" -G Ninja --log-level=WARNING -DEXAMPLES="$root/examples" "${@:2}"
  cmake --build "$work/$1" --parallel "$(nproc)" | tail -n 30
  "$root/tests/project/expect.sh" 0 'red: 0.625' "$work/$1/first_filter"
  "$root/tests/project/expect.sh" 0 'first: 0.25' "$work/$1/model" "$root/tests/project/square.onnx"
}

use_install() {
  # Moved after it is installed, which must not matter.
  mv "$work/clone/build/prefix" "$work/moved"
  consume installed -DCMAKE_PREFIX_PATH="$work/moved"
  local flags
  read -ra flags < <(PKG_CONFIG_PATH=$work/moved/lib/pkgconfig pkg-config --cflags --libs gltensor)
  c++ -std=c++20 "$root/examples/first_filter.cc" "${flags[@]}" -o "$work/first_filter"
  "$root/tests/project/expect.sh" 0 'red: 0.625' "$work/first_filter"
  read -ra flags < <(PKG_CONFIG_PATH=$work/moved/lib/pkgconfig pkg-config --cflags --libs gltensor-onnx)
  c++ -std=c++20 "$root/examples/host_app.cc" "${flags[@]}" -o "$work/host_app"
  "$root/tests/project/expect.sh" 0 '^[0-9.]+$' "$work/moved/bin/gltensor" --version
}

use_install_from_c() {
  local flags program strict="-std=c99 -pedantic -Wall -Wextra -Werror -fsanitize=address"
  cmake -S "$root/tests/project/c_consumer" -B "$work/c" -G Ninja --log-level=WARNING -DEXAMPLES="$root/examples" \
    -DCMAKE_PREFIX_PATH="$work/moved" -DCMAKE_C_FLAGS="$strict"
  cmake --build "$work/c" | tail -n 30
  read -ra flags <<<"$strict $(PKG_CONFIG_PATH=$work/moved/lib/pkgconfig pkg-config --cflags --libs gltensor-c egl glesv2)"
  cc "$root/examples/c_app.c" "${flags[@]}" -Wl,-rpath,"$work/moved/lib" -o "$work/c/with_pkg_config"
  for program in "$work"/c/with_*; do
    "$root/tests/project/expect.sh" 0 '^mask: 131$' "$program" "$root/tests/project/mask.onnx"
  done
}

make_repository
cd "$work/clone"
phase "plain: the recipes" scripts/run-docs docs/building.md
phase "plain: consumers of the install" use_install
phase "plain: a C program, under ASan" use_install_from_c
# Each file has been compiled alone by now, so this may take them several at a time.
phase "plain: a consumer of the git URL" consume fetched -DGLTENSOR_URL="file://$work/gltensor.git" \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=12
