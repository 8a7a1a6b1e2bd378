#!/usr/bin/env bash
# Vectors for meaning. A word is described by its near neighbours, and then by those descriptions of the words in its
# sentences. --dim is that of the index vectors, and the result has an eighth of it.
#
# Usage: scripts/recipe-meaning.sh X.corpus OUT.h5 [OPTIONS OF hololex train]
# shellcheck source=scripts/recipe-common.sh
source "$(dirname "$0")/recipe-common.sh"

: "${dim:=4096}"
train=("$hololex" train "$corpus" --frequency-weight 0.5 "${options[@]}")
"${train[@]}" -o "$work/near" --model ri --dim "$dim" --nonzeros 2 --window 6 --distance-weight 1
"$hololex" combine "$work/near/level-1.h5" --root --reduce $((dim / 8)) --whiten 0.5 -o "$work/near.h5" --overwrite
"${train[@]}" -o "$work/far" --from "$work/near.h5" --information context
"$hololex" combine "$work/far/level-2.h5" --reduce $((dim / 16)) --whiten 0.4 -o "$work/far.h5" --overwrite
"$hololex" combine "$work/near.h5" "$work/far.h5" --weights 1,0.5 --reduce $((dim / 8)) -o "$out"
rm -r "$work"
