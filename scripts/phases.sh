# shellcheck shell=bash
# Sourced by the scripts that run checks: times each phase, and lists them all, with what was skipped, at the end.

# Scripts that run inside another's phase add to its list.
if [[ -z ${GLTENSOR_PHASES-} ]]; then
  GLTENSOR_PHASES=$(mktemp)
  export GLTENSOR_PHASES
  trap 'list_phases $?' EXIT
  trap 'exit 1' HUP INT TERM  # or else the status above is that of the last command that ended
fi

list_phases() {
  if [[ -s $GLTENSOR_PHASES ]]; then
    printf '\n'
    cat "$GLTENSOR_PHASES"
    printf '%7s  in all, and it %s\n' "$SECONDS s" "$( (($1 == 0)) && echo passed || echo FAILED)"
  fi
  rm -f "$GLTENSOR_PHASES"
}

# usage: phase NAME COMMAND...
# Never call it as a condition: the shell would then let the command's steps fail unseen.
phase() {
  local start=$SECONDS indent=${GLTENSOR_PHASE_INDENT-}
  printf '\n== %s\n' "$1"
  GLTENSOR_PHASE_INDENT="$indent  " "${@:2}"
  printf '%7s  %s%s\n' "$((SECONDS - start)) s" "$indent" "$1" | tee -a "$GLTENSOR_PHASES"
}

# usage: skip NAME REASON
skip() {
  printf 'skipped  %s%s: %s\n' "${GLTENSOR_PHASE_INDENT-}" "$1" "$2" | tee -a "$GLTENSOR_PHASES"
}
