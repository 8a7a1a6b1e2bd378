#!/usr/bin/env bash
# Installs what the build needs, saying first what, builds hololex, trains it and shows a result.
# It trains on two small samples, or on the text files in FOLDER. The runs go to target/demo.
#
# Usage: scripts/demo.sh [FOLDER [OPTIONS OF hololex train]]
# HOLOLEX names a program that is built already, and HOLOLEX_DEMO another folder for the runs.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
out=${HOLOLEX_DEMO:-$root/target/demo}
if (($#)) && [[ ! -e $1 ]]; then
    echo "$1: no such folder. Usage: $0 [FOLDER [OPTIONS OF hololex train]]" >&2
    exit 2
fi
if [[ -z ${HOLOLEX:-} ]]; then
    "$root/scripts/install-deps.sh" build
    cargo build --release --locked --manifest-path "$root/Cargo.toml" --target-dir "$root/target"
    HOLOLEX=$root/target/release/hololex
fi
mkdir -p "$out"

# Shows a command, and runs it.
hololex() {
    printf '\n$ hololex%s\n' "$(printf ' %q' "$@")"
    "$HOLOLEX" "$@"
}

if (($#)); then
    # Each folder has a run of its own, so one demo does not replace another's.
    run=$out/run-$(realpath -- "$1" | cksum | cut -d ' ' -f 1)
    hololex train "$@" -o "$run" --overwrite
    "$HOLOLEX" dump "$run/text.corpus" | awk -v limit=200000 '
        seen < limit { for (i = 1; i <= NF; i++) if ($i != "<unk>") count[$i]++; seen += NF }
        END { for (word in count) print count[word], word }' | sort -k 1,1nr -k 2 | cut -d ' ' -f 2 >"$out/words.txt"
    # The very commonest words are dull, so take some from further down.
    mapfile -t words < <(head -n 200 "$out/words.txt" | tail -n 3)
    hololex similar "$run" -- "${words[@]}"
else
    echo "1. The nine sentences of Kelly et al. (2020), Table 1. Eagles and birds have no neighbour in common,"
    echo "   but their neighbours do. Their cosine is near 0 at level 1, and grows with each level above."
    hololex train "$root/scripts/sample/table-1.txt" --sentences lines --levels 3 -o "$out/table-1" --overwrite
    hololex cosine "$out/table-1" eagles birds

    printf '\n%s\n' "2. A grammar of adjectives, nouns, verbs and adverbs, eight of each. Level 1 knows the part of a word's"
    echo "   class that shares its neighbours. Level 2 finds all seven others, and then a clear drop."
    "$root/scripts/sample/grammar.sh" >"$out/grammar.txt"
    hololex train "$out/grammar.txt" --sentences lines --levels 2 -o "$out/grammar" --overwrite
    hololex similar "$out/grammar" eagles soar --top 9
fi
printf '\nThe program is %s, and the runs are in %s.\n' "$HOLOLEX" "$out"
