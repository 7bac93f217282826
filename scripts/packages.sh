# shellcheck shell=bash
# Sourced by the other scripts: the packages that each needs, and their installation.

# shellcheck disable=SC2034  # used by the scripts that source this
{
  library_packages=(g++ cmake ninja-build python3-glad libfmt-dev libprotozero-dev libegl1 libegl-mesa0 libgl1-mesa-dri)
  program_packages=(pkg-config libstb-dev libexif-dev libcli11-dev nlohmann-json3-dev)
  test_packages=(libgtest-dev libgmock-dev libbenchmark-dev glslang-tools libonnx-testdata libsdl2-dev libgles-dev binutils)
  sanitizer_packages=(clang libclang-rt-dev llvm)
  libcxx_packages=(clang libc++-dev libc++abi-dev googletest)
  aarch64_packages=(g++-aarch64-linux-gnu qemu-user googletest)
  lint_packages=(clang-format clang-tidy shellcheck mypy)
}

# Installs those of the named packages that are missing. Without apt it names them, and lets the build find out.
require_packages() {
  if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so nothing is installed. It needs your system's equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -cx installed) != 0 ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Debian has no ruff, so if it is not on the PATH it comes from conda-forge.
require_ruff() {
  PATH=$PATH:$PWD/build/ruff/bin
  command -v ruff >/dev/null && return
  if ! command -v micromamba >/dev/null; then
    echo "Install ruff, or micromamba to fetch it." >&2
    return 1
  fi
  micromamba create -q -y -p "$PWD/build/ruff" -c conda-forge --no-deps ruff=0.16 >&2
}

# usage: build_program ROOT TARGET
# Builds the command or the demo in ROOT/build/programs, and leaves standard output to it.
build_program() {
  require_packages "${library_packages[@]}" "${program_packages[@]}"
  [[ -f $1/build/programs/build.ninja ]] ||
    cmake -S "$1" -B "$1/build/programs" -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=ON \
      -DGLTENSOR_BUILD_TESTS=OFF -DGLTENSOR_BUILD_BENCHMARKS=OFF >&2
  cmake --build "$1/build/programs" --target "$2" >&2
}
