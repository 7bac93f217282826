#!/usr/bin/env bash
# usage: footprint.sh PLUGIN FILTER_PROGRAM SAVED_PLAN_PROGRAM
# Fails if a plugin exports anything but its own function, or if a program has linked a part that it does not use.
set -euo pipefail
status=0

# usage: expect_parts PROGRAM PRESENT ABSENT
expect_parts() {
  local symbols
  symbols=$(nm --defined-only --demangle "$1" | cut -d ' ' -f 3-)
  grep -qE "^gltensor::($2)" <<<"$symbols" || { echo "$1 lacks $2" && status=1; }
  if grep -m 5 -E "^gltensor::($3)" <<<"$symbols"; then echo "$1 has those" && status=1; fi
}

exported=$(nm --dynamic --defined-only --demangle "$1" | cut -d ' ' -f 3-)
grep -qx run_plugin <<<"$exported"
if grep gltensor <<<"$exported"; then echo "$1 exports those" && status=1; fi
expect_parts "$2" 'GLFilter::' 'graph::|compiler::|runtime::|saved::'
expect_parts "$3" 'saved::read_plan' 'compiler::(compile|general_kernel)|graph::f(use|old)|gl::parse_filter|saved::write_plan'
exit $status
