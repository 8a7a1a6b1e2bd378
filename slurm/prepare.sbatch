#!/bin/bash
# Turns text into the corpus of a run. A different corpus that is there already is replaced only on request.
#
#   prepare.sbatch FOLDER SITE CORPUS keep|overwrite INPUT... [OPTIONS OF PREPARE]
set -eo pipefail
# shellcheck source=slurm/common.sh
source "$1/common.sh" "$2"
corpus=$3 policy=$4
shift 4

draft=$(mktemp "$(dirname "$corpus")/.new-corpus.XXXXXX")
trap 'rm -f "$draft"' EXIT
"$HOLOLEX" prepare -o "$draft" "$@"
if cmp -s "$draft" "$corpus"; then
    echo "$corpus is up to date"
elif [[ -e $corpus && $policy != overwrite ]]; then
    echo "$corpus was made from other text or options; choose another folder, or submit with --overwrite" >&2
    exit 1
else
    mv "$draft" "$corpus"
fi
