# shellcheck shell=bash disable=SC2034
# What `submit` and the batch scripts share: the site's settings, and the members of each sweep.
#
#   source FOLDER/common.sh SITE

SLURM_FOLDER=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=slurm/site.sh
source "$SLURM_FOLDER/site.sh"
if [[ ! $1 -ef $SLURM_FOLDER/site.sh ]]; then
    # shellcheck source=/dev/null
    source "$1"
fi
load_modules

MODEL_NAMES=(5-gram 11-gram 21-gram sentence)
MODEL_OPTIONS=("--window 5 --max-n 5" "--window 5" "--window 10" "--window sentence")
NGRAM_SIZES=(2 3 4 5 6 7)

# member RUN SWEEP [INDEX]: sets the `folder` and the training `settings` of one run of a sweep, by default that of
# this task of a job array.
member() {
    local index=${3:-${SLURM_ARRAY_TASK_ID:-0}} size below
    case $2 in
        none)
            folder=$1 settings=() ;;
        models)
            folder=$1/${MODEL_NAMES[index]}
            read -ra settings <<<"${MODEL_OPTIONS[index]}" ;;
        seeds=*)
            folder=$1/seed-$index settings=(--seed "$index") ;;
        ngrams=*)
            size=${NGRAM_SIZES[index % ${#NGRAM_SIZES[@]}]} below=$((index / ${#NGRAM_SIZES[@]}))
            folder=$1/only-$size-grams-level-$((below + 1))
            settings=(--window 10 --min-n "$size" --max-n "$size" "--from=${2#*=}/level-$below.h5") ;;
    esac
}
