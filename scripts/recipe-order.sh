#!/usr/bin/env bash
# Vectors for scoring sentences. A word is described by the words before and after it, and two levels on those
# descriptions learn bigrams and trigrams, which so carry over to similar words. In one memory, bigrams hide trigrams.
#
# Usage: scripts/recipe-order.sh X.corpus OUT.h5 [OPTIONS OF hololex train]
# shellcheck source=scripts/recipe-common.sh
source "$(dirname "$0")/recipe-common.sh"

train=("$hololex" train "$corpus" "${options[@]}")
index=(--model ri --dim "${dim:=2048}" --nonzeros 2 --information direction --window 1)
"${train[@]}" -o "$work/beside" "${index[@]}" --frequency-weight 0.25
"$hololex" combine "$work/beside/level-1.h5" --root --reduce "$dim" --whiten 0.45 -o "$work/beside.h5" --overwrite
for n in 2 3; do
    "${train[@]}" -o "$work/$n-grams" --from "$work/beside.h5" --min-n $n --max-n $n --boundaries --frequency-weight 0.15
done
"$hololex" combine "$work/3-grams/level-2.h5" --whiten 0.5 -o "$work/3-grams.h5" --overwrite
"$hololex" combine "$work/2-grams/level-2.h5" "$work/3-grams.h5" -o "$out"
rm -r "$work"
