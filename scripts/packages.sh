# shellcheck shell=bash
# Sourced by the other scripts: the packages that each needs, and their installation.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034  # used by the scripts that source this
{
  library_packages=(g++ cmake ninja-build python3-glad libfmt-dev libfast-float-dev libprotozero-dev
    libflatbuffers-dev libegl1 libegl-mesa0 libgl1-mesa-dri)
  program_packages=("${library_packages[@]}" pkg-config libstb-dev libexif-dev libcli11-dev nlohmann-json3-dev)
  test_packages=("${program_packages[@]}" libgtest-dev libgmock-dev libbenchmark-dev glslang-tools libonnx-testdata
    libsdl2-dev libegl-dev libgles-dev flatbuffers-compiler binutils git make)
  sanitizer_packages=(clang libclang-rt-dev llvm)
  libcxx_packages=(clang libc++-dev libc++abi-dev googletest)
  aarch64_packages=(g++-aarch64-linux-gnu qemu-user googletest)
  lint_packages=(clang clang-format clang-tidy shellcheck mypy)
  for_web="emscripten=4.0.9 nodejs>=24"  # from conda-forge
}

has_apt() { command -v dpkg-query >/dev/null && command -v apt-get >/dev/null; }

apt_get_as_root() {
  local as_root=()
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo here. As root, run: apt-get $*" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -y "$@" >/dev/null
}

# Installs those of the named packages that are missing. Without apt it names them, and lets the build find out.
require_packages() {
  if ! has_apt; then
    echo "This is not Debian, so nothing is installed. It needs your system's equivalents of: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -cx installed) != 0 ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  apt_get_as_root update 2>/dev/null || true  # the installation says what is wrong, and the old lists may do
  apt_get_as_root install --no-install-recommends "${missing[@]}"
}

# usage: private_apt FOLDER ARCHITECTURE SUITE...
# Sets `apt` to an apt-get that has its own lists, takes nothing as installed, and leaves the system alone.
private_apt() {
  local state=$1 archive suite
  mkdir -p "$state"/{lists/partial,archives/partial}
  touch "$state/status"
  # shellcheck disable=SC2016  # the variable is apt's
  archive=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
  [[ -n $archive ]] || { echo "This needs apt, with Debian's archive among its sources and updated." >&2 && exit 1; }
  for suite in "${@:3}"; do
    printf "%s [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s %s main\n" \
      deb "$archive" "$suite" deb-src "$archive" "$suite"
  done >"$state/sources.list"
  apt=(apt-get -qq -y -o "APT::Architecture=$2" -o "APT::Architectures=$2" -o APT::Sandbox::User=root
    -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
    -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/nonexistent)
  "${apt[@]}" update
}

# usage: use_conda PACKAGES
# Puts conda-forge's PACKAGES on the PATH, for programs that Debian lacks.
use_conda() {
  if ! command -v micromamba >/dev/null; then
    echo "This needs micromamba, to get $1 from conda-forge." >&2
    return 1
  fi
  local packages prefix
  read -ra packages <<<"$1"
  prefix=$root/build/conda/$(cksum <<<"$1" | cut -d' ' -f1)
  [[ -d $prefix/bin ]] || micromamba create -q -y -p "$prefix" -c conda-forge "${packages[@]}" >&2
  PATH=$prefix/bin:$PATH
}

# usage: with_conda PART PACKAGES COMMAND...
# Runs a part with those, or lists it as skipped. It needs phases.sh.
with_conda() {
  if ! command -v micromamba >/dev/null; then
    skip "$1" "it needs micromamba, to get $2 from conda-forge"
    return
  fi
  local PATH=$PATH
  use_conda "$2"
  phase "$1" "${@:3}"
}

# usage: build_program TARGET
# Builds the command or the demo where scripts/test does, but without the tests' packages. It prints nothing on
# standard output, which is the program's.
build_program() {
  require_packages "${program_packages[@]}"
  [[ -f $root/build/release/build.ninja ]] ||
    cmake -S "$root" --preset release --log-level=WARNING -DGLTENSOR_BUILD_TESTS=OFF -DGLTENSOR_BUILD_BENCHMARKS=OFF \
      >/dev/null
  cmake --build "$root/build/release" --parallel "$(nproc)" --target "$1" >&2
}
