#!/usr/bin/env bash
# usage: exports.sh ARCHIVE...
# Fails if an archive defines a symbol outside our namespace that a host's own could clash with or replace.
set -euo pipefail

symbols=$(nm --defined-only --extern-only "$@" | awk 'NF == 3 {print $2, $3}')
grep -q ' _ZN8gltensor9GLContext' <<<"$symbols"
# A mangled name's prefixes say what it is (a vtable, a guard, a local), and its first scope follows them.
scope='_Z(T[VIS]|GV|GR)?Z*P?N?[KRO]*'
# Weak copies of the standard library's templates and of the compiler's helpers are the same in every program.
standard="^[WVu] (${scope}(S[tabsiod]|9__gnu_cxx)|_Z(nw|dl)[a-zA-Z]*Pv|_ZT[IS]P?F|DW\\.ref\\.|__clang_call_terminate)"
strangers=$(grep -vE -e " ${scope}8gltensor" -e "$standard" <<<"$symbols" || true)
[[ -z $strangers ]] || {
  c++filt <<<"$strangers" | sort -u
  exit 1
}
