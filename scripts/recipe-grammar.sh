#!/usr/bin/env bash
# Vectors for grammar: a whitened level 2, plus the words' spelling. For `eval order`, use --echo 25.
#
# Usage: scripts/recipe-grammar.sh X.corpus OUT.h5 [OPTIONS OF hololex train]
# shellcheck source=scripts/recipe-common.sh
source "$(dirname "$0")/recipe-common.sh"

"$hololex" train "$corpus" -o "$work" --levels 2 --dim "${dim:-1024}" --spelling 0.9 "${options[@]}"
"$hololex" combine "$work/level-2.h5" --whiten 0.35 -o "$work/whitened.h5" --overwrite
"$hololex" combine "$work/whitened.h5" "$work/level-0.h5" --weights 1,0.5 -o "$out"
rm -r "$work"
