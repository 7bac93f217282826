#!/usr/bin/env bash
# usage: shaders.sh FOLDER
# Gives every shader that the tests sent to the driver to Khronos's own front end.
set -euo pipefail
cd "$1"

count=$(find . -name '*.frag' | wc -l)
((count > 0))
find . \( -name '*.frag' -o -name '*.vert' -o -name '*.comp' \) -print0 | xargs -0 -P "$(nproc)" -n 200 glslangValidator --quiet
echo "$count fragment shaders are valid."
