#!/usr/bin/env bash
# Vectors for meaning: a word's near neighbours, on which side they stand, and the words of its sentences.
#
# Usage: scripts/recipe-meaning.sh X.corpus OUT.h5 [OPTIONS OF hololex train]
# shellcheck source=scripts/recipe-common.sh
source "$(dirname "$0")/recipe-common.sh"

train=("$hololex" train "$corpus" --frequency-weight 0.5 "${options[@]}")
index=(--model ri --dim "${dim:=4096}" --nonzeros 2 --distance-weight 1)
"${train[@]}" -o "$work/near" "${index[@]}" --window 6
"${train[@]}" -o "$work/side" "${index[@]}" --window 4 --information direction
"$hololex" combine "$work/near/level-1.h5" --root --reduce $((dim / 8)) --whiten 0.5 -o "$work/near.h5" --overwrite
"$hololex" combine "$work/side/level-1.h5" --root --reduce $((dim / 8)) --whiten 0.5 -o "$work/side.h5" --overwrite
"${train[@]}" -o "$work/far" --from "$work/near.h5" --information context
"$hololex" combine "$work/far/level-2.h5" --reduce $((dim / 16)) --whiten 0.4 -o "$work/far.h5" --overwrite
"$hololex" combine "$work"/{near,side,far}.h5 --weights 1,1,0.7 --reduce $((dim / 8)) -o "$out"
rm -r "$work"
