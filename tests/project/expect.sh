#!/usr/bin/env bash
# usage: expect.sh STATUS PATTERN COMMAND...
# Fails unless the command exits with STATUS and prints a match of PATTERN. CTest's own check ignores the status.
set -uo pipefail

output=$("${@:3}" 2>&1)
status=$?
echo "$output"
[[ $status == "$1" && $output =~ $2 ]] || {
  printf 'It exited with %s, and should have exited with %s after printing:\n%s\n' "$status" "$1" "$2" >&2
  exit 1
}
