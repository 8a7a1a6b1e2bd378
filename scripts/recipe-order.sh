#!/usr/bin/env bash
# Vectors for scoring sentences. A word is described by the words before and after it, and a level on those
# descriptions learns bigrams and trigrams, which so carry over to similar words. Whitening brings out the trigrams.
#
# Usage: scripts/recipe-order.sh X.corpus OUT.h5 [OPTIONS OF hololex train]
# shellcheck source=scripts/recipe-common.sh
source "$(dirname "$0")/recipe-common.sh"

: "${dim:=2048}"
train=("$hololex" train "$corpus" "${options[@]}")
"${train[@]}" -o "$work/beside" --model ri --information direction --frequency-weight 0.5 --dim "$dim"
"$hololex" combine "$work/beside/level-1.h5" --reduce "$dim" --whiten 0.5 -o "$work/beside.h5" --overwrite
"${train[@]}" -o "$work/ngrams" --from "$work/beside.h5" --max-n 3 --boundaries --frequency-weight 0.25
"$hololex" combine "$work/ngrams/level-2.h5" --whiten 0.5 -o "$out"
rm -r "$work"
