#!/usr/bin/env bash
# Prints sentences of the form "adjective noun verb adverb", the same ones for the same seed.
#
# The words of each class stand in a ring, and a sentence takes its words from three neighbouring places. So a word
# shares few neighbours with the far side of its class: level 1 hardly sees that they are alike, and level 2 does.
#
# Usage: scripts/sample/grammar.sh [SEED [SENTENCES]]
set -euo pipefail

state=${1:-1}
sentences=${2:-400}
classes=(
    "old young tall small proud shy wild tame"
    "eagles owls foxes wolves horses goats otters seals"
    "soar hunt sleep howl run climb swim dive"
    "slowly quietly often rarely boldly gladly early alone"
)

# Sets `drawn` to a number below $1. Bash's own generator differs between versions.
draw() {
    state=$(((state * 1103515245 + 12345) % 2147483648))
    drawn=$((state / 65536 % $1))
}

for ((sentence = 0; sentence < sentences; sentence++)); do
    line=()
    for class in "${classes[@]}"; do
        read -ra words <<<"$class"
        draw 3
        line+=("${words[(sentence + drawn) % ${#words[@]}]}")
    done
    echo "${line[*]}"
done
