#!/usr/bin/env bash
# Fetches public-domain novels from public git repositories, at pinned commits. It needs only git.
#
#   scripts/fetch-novels.sh FOLDER [BOOKS]
#
# It takes the first BOOKS of scripts/novels-145m.tsv, by default all 1,539 (145 million words, 800 MB). A book that is
# there already is left alone. GIT_SERVER replaces https://github.com by a mirror, and NOVELS_LIST replaces the list.
set -euo pipefail

if [[ $# -lt 1 || $# -gt 2 || $1 == -* || ! ${2:-1} =~ ^[1-9][0-9]*$ ]]; then
    echo "Usage: scripts/fetch-novels.sh FOLDER [BOOKS]" >&2
    exit 2
fi
here=$(dirname "$0")
folder=$1 books=${2:-1000000}
# shellcheck source=scripts/download.sh
source "$here/download.sh"

number=0 failed=0
while IFS=$'\t' read -r -u 3 repository commit path _ && ((number < books)); do
    [[ $repository != repository ]] || continue
    name=${path##*/}
    printf -v stem '%s/%04d %s' "$folder" $((number++)) "${name%.*}"
    if [[ $path == *.xml ]]; then book=$stem.xml; else book=$stem.txt; fi
    # A book that is there as text must not come a second time as XML.
    if [[ -s $book || -s $stem.txt ]]; then
        continue
    elif download "$repository" "$commit" "$path" >"$scratch/file" && [[ -s $scratch/file ]]; then
        rm -f "$stem.txt"
        mv "$scratch/file" "$book"
        echo "fetched $book"
    else
        echo "could not fetch $path from $repository" >&2
        failed=$((failed + 1))
    fi
done 3<"${NOVELS_LIST:-$here/novels-145m.tsv}"
if ((failed)); then
    echo "fetch-novels: $failed books are missing; run it again to retry those" >&2
    exit 1
fi
