#!/usr/bin/env bash
# usage: fetched_build.sh
# Builds as for Android, short of the NDK: with Clang and libc++, and with none of the system's copies of the
# dependencies. Debian's archive stands in for the download, with the makers' sources of the same releases.
set -euo pipefail
# shellcheck source=scripts/packages.sh
source "$(dirname "$0")/../../scripts/packages.sh"
work=$root/build/fetched

declare -A source_packages=([fmt]=fmtlib [fast_float]=fast-float [glad]=python-glad [jinja]=jinja2
  [markupsafe]=markupsafe [cli11]=cli11 [json]=nlohmann-json3 [stb]=libstb [libexif]=libexif [googletest]=googletest
  [benchmark]=benchmark [flatbuffers]=flatbuffers)
require_packages "${test_packages[@]}" "${libcxx_packages[@]}"
# Its package is its makers' folder of headers and no more.
mkdir -p "$work/sources/protozero/include"
cp -r /usr/include/protozero "$work/sources/protozero/include"
options=("-DFETCHCONTENT_SOURCE_DIR_GLTENSOR_PROTOZERO=$work/sources/protozero")
private_apt "$work/apt" "$(dpkg --print-architecture)" bookworm
for name in "${!source_packages[@]}"; do
  folder=$work/sources/$name
  options+=("-DFETCHCONTENT_SOURCE_DIR_GLTENSOR_${name^^}=$folder")
  [[ ! -d $folder ]] || continue
  (cd "$work/apt" && "${apt[@]}" source --download-only --tar-only --only-source "${source_packages[$name]}" >/dev/null)
  mkdir "$folder"
  tar --extract --strip-components=1 --directory "$folder" --file "$work/apt/${source_packages[$name]}"_*.orig.tar.?z
done

CC=clang cmake -S "$root" -B "$work/build" --preset libcxx --log-level=WARNING "${options[@]}" \
  -DCMAKE_CXX_FLAGS_RELEASE=-O0 -DCMAKE_IGNORE_PATH="/usr/include;/usr/include/$(uname -m)-linux-gnu" \
  -DCMAKE_DISABLE_FIND_PACKAGE_{PkgConfig,GTest,benchmark}=ON -DGLTENSOR_GTEST_SOURCE= -DGLTENSOR_GLAD=OFF \
  -DGLTENSOR_BUILD_{CLI,BENCHMARKS}=ON >/dev/null
if grep 'INCLUDE_DIR:PATH=/usr' "$work/build/CMakeCache.txt"; then exit 1; fi
cmake --build "$work/build" --parallel "$(nproc)" --target gltensor_gpu_tests gltensor_bench | tail -n 30
"$work/build/tests/gltensor_gpu_tests" --gtest_brief=1 --gtest_filter='Command.*:Tflite*:Photo.*:HardwareBuffers.*'
