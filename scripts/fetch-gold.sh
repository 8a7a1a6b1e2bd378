#!/usr/bin/env bash
# Fetches the gold files of the evaluations and the guides from their public repositories, at pinned commits. It needs
# git, and for the supertags python3.
#
#   scripts/fetch-gold.sh [FOLDER [FILE...]]
#
# FOLDER is gold/ in the checkout unless given. It takes the named FILEs of scripts/gold-sources.tsv, by default all. A file
# that is there already is left alone. GIT_SERVER replaces https://github.com by a mirror, and GOLD_SOURCES replaces the list.
set -euo pipefail
export LC_ALL=C

if [[ ${1:-} == -* ]]; then
    echo "Usage: scripts/fetch-gold.sh [FOLDER [FILE...]]" >&2
    exit 2
fi
here=$(dirname "$0")
folder=${1:-$here/../gold}
sources=${GOLD_SOURCES:-$here/gold-sources.tsv}
known=$(grep -v '^#' "$sources" | cut -f 1 | tr -d / | xargs)
for name in "${@:2}"; do
    if [[ " $known " != *" ${name%/} "* ]]; then
        echo "fetch-gold: there is no source for $name; the files are: $known" >&2
        exit 2
    fi
done
chosen=("${@:2}")
wanted=${chosen[*]%/}

# Brill's lexicon has a word and its tag on each line. Names, which it writes with capitals, and symbols are left out.
convert_lexicon() {
    printf 'word\ttag\n'
    awk -v OFS='\t' -v word="^[a-z]+([-'][a-z]+)*\$" '$1 ~ word { print $1, $2 }' | sort -s -k1,1
}

# The Parallel Meaning Bank has a token on each line, with its CCG type in the fifth column.
convert_supertags() {
    python3 -c '
import collections, sys
rows = (line.split("\t") for line in sys.stdin.buffer.read().decode().split("\n") if not line.startswith("#"))
counts = collections.Counter((row[0].lower(), row[4]) for row in rows if len(row) > 4)
sys.stdout.buffer.write("".join("%s\t%s\t%d\n" % (*key, n) for key, n in sorted(counts.items())).encode())'
}

# Zorro has each bad sentence on a line, and the good one on the next.
convert_zorro() {
    printf 'bad\tgood\n'
    paste - -
}

convert_none() {
    cat
}

# fetch NAME CONVERSION REPOSITORY COMMIT PATH...: makes NAME in the scratch folder, of those files end to end. A NAME
# that ends in a slash is a folder, with a file for each in the folder PATH.
fetch() {
    local files file
    if [[ $1 != */ ]]; then
        download "${@:3}" | "convert_$2" >"$scratch/$1"
        return
    fi
    download "$3" "$4" && files=$(git -C "$scratch/$4" ls-tree --name-only "$4:$5") && mkdir "$scratch/$1" || return
    for file in $files; do
        fetch "$1$file" "$2" "$3" "$4" "$5/$file" || return
    done
}

# shellcheck source=scripts/download.sh
source "$here/download.sh"
# These are other people's files, on their own terms, so they stay out of the checkout's history.
(($#)) || echo '*' >"$folder/.gitignore"
failed=''
while IFS=$'\t' read -r -u 3 name conversion repository commit paths credit; do
    [[ $name && " ${wanted:-$known} " == *" ${name%/} "* ]] || continue
    read -ra paths <<<"$paths"
    if [[ -e $folder/$name ]]; then
        echo "kept $name"
    elif fetch "$name" "$conversion" "$repository" "$commit" "${paths[@]}"; then
        mv "$scratch/$name" "$folder"
        echo "fetched $name: $credit"
    else
        failed+=" $name"
    fi
done 3<"$sources"
if [[ $failed ]]; then
    echo "fetch-gold: could not fetch$failed; run it again to retry those" >&2
    exit 1
fi
