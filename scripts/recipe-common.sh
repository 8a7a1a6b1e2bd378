# shellcheck shell=bash disable=SC2034
# What the recipes share: their arguments, and a working folder beside the output. After a failure the folder stays,
# and the same command resumes.
set -euo pipefail

if [[ $# -lt 2 || $1 == -* ]]; then
    echo "Usage: $0 X.corpus OUT.h5 [OPTIONS OF hololex train, such as --seed 1]" >&2
    exit 2
elif [[ -e $2 ]]; then
    echo "$2 exists; remove it, or give another name" >&2
    exit 1
fi
corpus=$1
out=$2
work=$2.work
hololex=${HOLOLEX:-hololex}

# The dimension is kept apart from the other options, since the steps of a recipe may differ in it.
dim=
options=()
shift 2
while [[ $# -gt 0 ]]; do
    case $1 in
        --dim) dim=${2:?--dim needs a number} && shift ;;
        --dim=*) dim=${1#*=} ;;
        *) options+=("$1") ;;
    esac
    shift
done
if [[ ! $dim =~ ^([1-9][0-9]*)?$ ]]; then
    echo "--dim needs a number, not $dim" >&2
    exit 2
fi
