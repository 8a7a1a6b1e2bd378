#!/usr/bin/env bash
# Vectors for meaning. Rough vectors come from each word's near neighbours and its sentences. A word is then described
# by the rough vectors of the words just before and after it.
#
# Usage: scripts/recipe-meaning.sh X.corpus OUT.h5 [OPTIONS OF hololex train]
# shellcheck source=scripts/recipe-common.sh
source "$(dirname "$0")/recipe-common.sh"

[[ " ${options[*]} " == *" --dim"* ]] || options+=(--dim 2048)
train=("$hololex" train "$corpus" --frequency-weight 0.5 "${options[@]}")
"${train[@]}" -o "$work/near" --model ri
"${train[@]}" -o "$work/far" --information context --levels 1
"$hololex" combine "$work/near/level-1.h5" --whiten 0.4 -o "$work/near.h5" --overwrite
"$hololex" combine "$work/far/level-1.h5" --whiten 0.5 -o "$work/far.h5" --overwrite
"$hololex" combine "$work/near.h5" "$work/far.h5" -o "$work/rough.h5" --overwrite
"${train[@]}" -o "$work/beside" --from "$work/rough.h5" --max-n 2
"$hololex" combine "$work/beside/level-2.h5" --whiten 0.4 -o "$out"
rm -r "$work"
