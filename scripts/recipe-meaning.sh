#!/usr/bin/env bash
# Vectors for meaning: a word's near neighbours on either side, and the words of its sentences.
# Usage: scripts/recipe-meaning.sh X.corpus OUT.h5 [OPTIONS OF hololex train]
# shellcheck source=scripts/recipe-common.sh
source "$(dirname "$0")/recipe-common.sh"

train=("$hololex" train "$corpus" "${options[@]}")
index=(--model ri --nonzeros 2 --information direction --window 5 --distance-weight 1 --frequency-weight 0.35)
for n in 0 1; do # Index vectors collide by chance, and in another dimension other ones do.
    "${train[@]}" -o "$work/$n" "${index[@]}" --dim $((${dim:=6000} - n))
    "$hololex" combine "$work/$n/level-1.h5" --root --reduce $((dim / 10)) --whiten 0.25 -o "$work/$n.h5" --overwrite
done
"$hololex" combine "$work"/{0,1}.h5 --reduce $((dim / 20)) --whiten 0.5 -o "$work/near.h5" --overwrite
"${train[@]}" -o "$work/far" --from "$work/near.h5" --information context --frequency-weight 0.5
"$hololex" combine "$work/far/level-2.h5" --reduce $((dim / 40)) --whiten 0.4 -o "$work/far.h5" --overwrite
"$hololex" combine "$work"/{near,far}.h5 --weights 1,0.5 --reduce $((dim / 20)) -o "$out"
rm -r "$work"
