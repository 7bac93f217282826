#!/usr/bin/env bash
# usage: run.sh python|wheel
# The parts of scripts/test by those names. They need build/release, and conda-forge's packages on the PATH.
set -euo pipefail
cd "$(dirname "$0")/../../.."
root=$PWD
work=$root/build/$1
export PYTHONDONTWRITEBYTECODE=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
pip_options=(--quiet --no-build-isolation --no-index)

# pip builds only the module, and takes the library from an install of build/release.
test_package() {
  rm -rf "$work/site"
  cmake --install build/release --prefix "$work/prefix" >/dev/null
  pip install "${pip_options[@]}" --no-deps --target "$work/site" . -C build-dir="$work/module" \
    -C cmake.define.GLTENSOR_USE_INSTALLED=ON -C cmake.define.gltensor_ROOT="$work/prefix" \
    -C cmake.define.CMAKE_EXPORT_COMPILE_COMMANDS=ON -C cmake.define.CMAKE_COMPILE_WARNING_AS_ERROR=ON
  export PYTHONPATH=$work/site
  pytest --quiet
  python bindings/python/tests/count_backend.py build/release/gltensor '^test_(add|cast_D|clip|if|split_1d|top_k|where)'
  PYTHONPATH='' MYPYPATH=bindings/python mypy --strict --no-error-summary --cache-dir "$work/mypy" bindings/python/gltensor \
    bench/python_overhead.py examples/*.py
  if command -v clang-tidy >/dev/null; then
    clang-tidy -p "$work/module" --quiet --config-file=.clang-tidy "$work"/module/CMakeFiles/_core.dir/Unity/*.cxx 2>&1 |
      sed -E '/^[0-9]+ warnings? generated/d'
  fi
}

# usage: install_and_test NAME REQUIREMENT
install_and_test() {
  python -m venv --system-site-packages "$outside/$1"
  (
    cd "$outside"
    "$1/bin/python" -m pip install "${pip_options[@]}" "$2"
    "$1/bin/python" -c "import gltensor; assert gltensor.__file__.startswith('$outside/$1/')"
    "$1/bin/python" -m pytest --quiet "$root/bindings/python/tests/test_onnx_runtime.py"
  )
}

# Both are made from the last commit.
test_wheel() {
  outside=$(mktemp -d)
  trap 'rm -rf "$outside"' EXIT
  rm -rf "$work"
  git -c advice.detachedHead=false clone --quiet . "$outside/clone"
  pip wheel "${pip_options[@]}" --no-deps --wheel-dir "$work" "$outside/clone"
  install_and_test from-wheel "$work"/gltensor-*.whl
  install_and_test from-git "git+file://$outside/clone"
  "$outside/from-wheel/bin/python" bindings/python/tests/count_backend.py build/release/gltensor
}

if [[ $1 == wheel ]]; then test_wheel; else test_package; fi
