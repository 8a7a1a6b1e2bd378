#!/usr/bin/env bash
# Installs what the build needs, saying first what, builds hololex, trains it and shows a result.
# It trains on two small samples and then on a few novels, which it fetches; or on the text files in FOLDER.
# The runs go to target/demo.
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
    local argument shown=hololex
    for argument in "$@"; do
        [[ $argument =~ ^[[:alnum:]_./-]+$ ]] || argument=${argument@Q}
        shown+=" $argument"
    done
    printf '\n$ %s\n' "$shown"
    "$HOLOLEX" "$@"
}

show_folder() {
    local run words
    # Each folder has a run of its own, so one demo does not replace another's.
    run=$out/run-$(realpath -- "$1" | cksum | cut -d ' ' -f 1)
    hololex train "$@" -o "$run" --overwrite
    # The very commonest words are dull, so take some from further down.
    mapfile -t words < <("$HOLOLEX" dump "$run/text.corpus" --words | awk '$1 != "<unk>" && ++rank <= 200 { print $1 }' | tail -n 3)
    hololex similar "$run" -- "${words[@]}"
}

show_table_1() {
    echo "1. The nine sentences of Kelly et al. (2020), Table 1. Eagles and birds have no neighbour in common,"
    echo "   but their neighbours do. Their cosine is near 0 at level 1, and grows with each level above."
    hololex train "$root/scripts/sample/table-1.txt" --sentences lines --levels 3 -o "$out/table-1" --overwrite
    hololex cosine "$out/table-1" eagles birds
}

show_grammar() {
    echo
    echo "2. A grammar of adjectives, nouns, verbs and adverbs, eight of each. Level 1 knows the part of a word's"
    echo "   class that shares its neighbours. Level 2 finds all seven others, and then a clear drop."
    "$root/scripts/sample/grammar.sh" >"$out/grammar.txt"
    hololex train "$out/grammar.txt" --sentences lines --levels 2 -o "$out/grammar" --overwrite
    hololex similar "$out/grammar" eagles soar --top 9
}

show_novels() {
    local fetch=("$root/scripts/fetch-novels.sh" "$out/novels")
    echo
    echo "3. Real English: twelve Victorian novels, fetched from ${GIT_SERVER:-https://github.com}."
    # Behind some firewalls git waits for minutes, so the first book has a time limit.
    if ! timeout 15 "${fetch[@]}" 1 2>"$out/fetch.log" || ! "${fetch[@]}" 12 2>"$out/fetch.log"; then
        echo "   They could not be fetched (see $out/fetch.log), so this part is left out."
        echo "   To try books of your own, run: $0 FOLDER"
        return
    fi
    hololex train "$out/novels" --min-count 5 --levels 1 -o "$out/english" --overwrite
    hololex similar "$out/english" walked mother --top 5
    hololex cloze "$out/english" "he _ his head" --top 3
}

if (($#)); then
    show_folder "$@"
else
    show_table_1
    show_grammar
    show_novels
fi
printf '\nThe program is %s, and the runs are in %s.\n' "$HOLOLEX" "$out"
echo "To go on, see docs/tutorial.md."
