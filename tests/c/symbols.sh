#!/usr/bin/env bash
# usage: symbols.sh SHARED_LIBRARY
# Fails unless it has its SONAME, and exports just what the header declares and symbols.txt lists. That list only grows.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
readelf --dynamic "$1" | grep -F 'soname: [libgltensor_c.so.0]'
diff "$here/symbols.txt" <(nm --dynamic --defined-only "$1" | cut -d ' ' -f 3 | LC_ALL=C sort)
diff "$here/symbols.txt" <(grep -oE '\bglt_[a-z_]+\(' "$here/../../include/gltensor/c/gltensor.h" | tr -d '(' | LC_ALL=C sort)
